import { ExtractorError } from "../errors.js";

export const MAX_DEPTH = 32;
/** Counted after aliases are expanded. */
const MAX_VALUES = 200_000;

/** Refuses a parsed value that is too deep or too large to work on, or that holds itself. `what` begins a sentence. */
export function checkedShape<T>(root: T, what: string, maxValues = MAX_VALUES): T {
  let values = 0;
  const count = (value: unknown, depth: number): void => {
    if (depth > MAX_DEPTH) throw tooDeep(what);
    if (++values > maxValues)
      throw new ExtractorError(`${what} expands to over ${maxValues} values. Shorten it.`, { code: "invalid_config" });
    if (typeof value === "object" && value !== null) for (const part of Object.values(value)) count(part, depth + 1);
  };
  count(root, 0);
  return root;
}

export function tooDeep(what: string): ExtractorError {
  return new ExtractorError(
    `${what} is nested over ${MAX_DEPTH} levels deep, or holds itself through an alias. Flatten it.`,
    { code: "invalid_config" },
  );
}
