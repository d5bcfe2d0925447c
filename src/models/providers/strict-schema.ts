import { fieldsOf } from "./refusals.js";

/** The lower of Azure's and OpenAI's limits on a strict schema. */
const LIMITS = { properties: 100, levels: 5, enumValues: 1000, characters: 120_000 };
const LONG_ENUM = { values: 250, characters: 15_000 };

export function fitsStrictLimits(schema: Record<string, unknown>): boolean {
  const parts = [...partsOf(schema, 0)];
  const names = parts.flatMap(({ part }) => Object.keys(fieldsOf(part.properties)));
  const enums = parts.map(({ part }) => (Array.isArray(part.enum) ? part.enum : []));
  return (
    schema.type === "object" &&
    names.length <= LIMITS.properties &&
    parts.every(({ level }) => level <= LIMITS.levels) &&
    enums.flat().length <= LIMITS.enumValues &&
    [...names, ...enums.flat()].join("").length <= LIMITS.characters &&
    enums.every((values) => values.length <= LONG_ENUM.values || values.join("").length <= LONG_ENUM.characters)
  );
}

function* partsOf(schema: unknown, outerLevel: number): Generator<{ part: Record<string, unknown>; level: number }> {
  const part = fieldsOf(schema);
  const level = outerLevel + (part.properties ? 1 : 0);
  yield { part, level };
  for (const group of [part.properties, part.anyOf, part.$defs, part.items && [part.items]]) {
    for (const inner of Object.values(fieldsOf(group))) yield* partsOf(inner, level);
  }
}
