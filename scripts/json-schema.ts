import { z } from "zod";
import { coreOf } from "../src/base/config/fields.js";
import { configSchema } from "../src/base/config/schema.js";
import { OWN_KEY_PREFIX } from "../src/base/config/unknown-keys.js";

type JsonSchema = Record<string, unknown>;
type Schema = z.ZodType;

const JSON_IN_TEXT = { type: "string", pattern: "^\\s*[\\[{]" };
const BLANK_VIEW = {
  type: "object",
  properties: {
    space: { const: "", description: "Blank: no view." },
    externalId: { const: "", description: "Blank: no view." },
  },
  required: ["space", "externalId"],
};

/** For editors. It sees no anchors, so a key that only holds one needs the prefix of the user's own keys. */
export function configJsonSchema(): JsonSchema {
  const header = { $schema: "http://json-schema.org/draft-07/schema#", title: "AI Property Extractor config" };
  return { ...header, ...describe(configSchema), patternProperties: { [`^${OWN_KEY_PREFIX}`]: {} } };
}

/** The parser's leniency is in functions, which zod cannot describe. So each field is tried with sample inputs. */
function describe(schema: Schema): JsonSchema {
  const core = coreOf(schema);
  const forms = [...formsOf(schema, core), ...(accepts(schema, null) ? [{ enum: [null, ""] }] : [])];
  const fallback = schema.safeParse(undefined).data;
  const hasDefault = fallback !== undefined && !(core instanceof z.ZodObject);
  return { ...(hasDefault && { default: fallback }), ...(forms.length > 1 ? { anyOf: forms } : forms[0]) };
}

function formsOf(schema: Schema, core: Schema): JsonSchema[] {
  if (core instanceof z.ZodObject) {
    const name = accepts(schema, "name") ? [{ type: "string" }] : [];
    return [objectOf(core), ...name, ...(isBlankable(schema) ? [BLANK_VIEW] : [])];
  }
  if (core instanceof z.ZodArray) {
    const item = describe(core.element as Schema);
    const items = accepts(schema, [[]]) ? { anyOf: [item, { type: "array", items: item }, JSON_IN_TEXT] } : item;
    // Only `listOf` preprocesses. The one plain list is that of allowed values.
    const isSingleAllowed = schema !== core;
    return isSingleAllowed ? [{ type: "array", items }, item, JSON_IN_TEXT] : [{ type: "array", items, minItems: 1 }];
  }
  if (core instanceof z.ZodRecord) {
    return [{ type: "object", additionalProperties: describe(core.valueType as Schema) }, JSON_IN_TEXT];
  }
  if (core instanceof z.ZodUnion) return core.options.map((option) => describe(option as Schema));
  if (core instanceof z.ZodLazy) return [{}];
  const { $schema: _, maximum, ...leaf } = z.toJSONSchema(core, { target: "draft-7" });
  return [
    { ...leaf, ...(maximum !== Number.MAX_SAFE_INTEGER && { maximum }) },
    ...(core instanceof z.ZodString && accepts(schema, 1) ? [{ type: "number" }] : []),
    ...(core instanceof z.ZodEnum && accepts(schema, false) ? [{ const: false }] : []),
  ];
}

function objectOf({ shape }: z.ZodObject): JsonSchema {
  const fields = Object.entries<Schema>(shape);
  const required = fields.filter(([, field]) => !accepts(field, undefined)).map(([key]) => key);
  const properties = fields.map(([key, field]) => [key, { description: field.description, ...describe(field) }]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

function isBlankable(schema: Schema): boolean {
  const { success, data } = schema.safeParse({ space: "", externalId: "" });
  return success && data === undefined;
}

function accepts(schema: Schema, sample: unknown): boolean {
  return schema.safeParse(sample).success;
}
