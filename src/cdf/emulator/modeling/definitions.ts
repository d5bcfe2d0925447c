import * as z from "zod";
import { identifier } from "../errors.js";
import { mayBeUnit } from "./units.js";

export const MOST_TEXT_BYTES = 128_000;

const RESERVED_SPACES = ["space", "cdf", "dms", "pg3", "shared", "system", "node", "edge"];
const RESERVED_PROPERTIES = ["space", "externalId", "createdTime", "lastUpdatedTime", "deletedTime", "extensions"];

export const spaceName = z
  .string()
  .regex(/^[a-zA-Z][\w-]{0,41}[a-zA-Z0-9]?$/, "must be a letter, then letters, digits, _ or -, at most 43 in all");
const externalId = z
  .string()
  .regex(/^[a-zA-Z](\w{0,253}[a-zA-Z0-9])?$/, "must be a letter, then letters, digits or _, and not end in _");
const version = z
  .string()
  .regex(/^[a-zA-Z0-9]([\w.-]{0,41}[a-zA-Z0-9])?$/, "must be at most 43 letters, digits, and inner _ . or -");
const propertyName = z
  .string()
  .regex(/^[a-zA-Z0-9][\w-]{0,253}[a-zA-Z0-9]?$/, "must be a letter or digit, then letters, digits, _ or -")
  .refine((name) => !RESERVED_PROPERTIES.includes(name), "is a reserved property name");

export const nodeReference = z.object({ space: spaceName, externalId: identifier(256) });
export const containerId = z.object({ space: spaceName, externalId });
export const viewId = containerId.extend({ version });
const containerReference = containerId.extend({ type: z.literal("container") });
export const viewReference = viewId.extend({ type: z.literal("view") });
export const sourceReference = z.discriminatedUnion("type", [viewReference, containerReference]);

const described = { name: z.string().max(255).optional(), description: z.string().max(1024).optional() };
const listable = { list: z.boolean().default(false), maxListSize: z.int().min(1).max(2000).optional() };

const enumType = z
  .object({
    type: z.literal("enum"),
    list: z.literal(false, "an enum has no list form").optional(),
    values: z.record(z.string().min(1).max(128), z.object(described)),
    unknownValue: z.string().min(1).max(128).optional(),
  })
  .refine(({ values }) => Object.keys(values).length > 0, "an enum needs at least one value")
  .refine(({ values }) => Object.keys(values).length <= 32, "an enum holds at most 32 values");

const propertyType = z.discriminatedUnion("type", [
  enumType,
  z.object({
    type: z.literal("text"),
    ...listable,
    maxTextSize: z.int().min(1).max(MOST_TEXT_BYTES).optional(),
    collation: z.string().default("ucs_basic"),
  }),
  z.object({
    type: z.enum(["int32", "int64"]),
    ...listable,
    unit: z.null("only float32 and float64 take a unit").optional(),
  }),
  z.object({
    type: z.enum(["float32", "float64"]),
    ...listable,
    unit: z
      .object({
        externalId: z.string().refine(mayBeUnit, "is not in the catalogue of units"),
        sourceUnit: z.string().optional(),
      })
      .optional(),
  }),
  z.object({ type: z.enum(["boolean", "date", "timestamp", "json", "timeseries", "file", "sequence"]), ...listable }),
  z.object({ type: z.literal("direct"), ...listable, container: containerReference.optional() }),
]);

const containerProperty = z.object({
  ...described,
  type: propertyType,
  nullable: z.boolean().default(true),
  immutable: z.boolean().default(false),
  autoIncrement: z.boolean().default(false),
  defaultValue: z.unknown().optional(),
});

const constraint = z.discriminatedUnion("constraintType", [
  z.object({ constraintType: z.literal("requires"), require: containerReference }),
  z.looseObject({ constraintType: z.literal("uniqueness"), properties: z.array(z.string()) }),
]);

export const spaceDefinition = z.object({
  space: spaceName.refine((name) => !RESERVED_SPACES.includes(name), "is a reserved space name"),
  ...described,
});

export const containerDefinition = containerId.extend({
  ...described,
  usedFor: z.enum(["node", "edge", "record", "all"]).default("node"),
  properties: z.record(propertyName, containerProperty),
  constraints: z.record(z.string(), constraint).default({}),
  indexes: z
    .record(z.string(), z.looseObject({ properties: z.array(z.string()), cursorable: z.boolean().optional() }))
    .default({}),
});

const viewProperty = z.discriminatedUnion("connectionType", [
  z.object({
    ...described,
    connectionType: z.undefined().optional(),
    container: containerReference,
    containerPropertyIdentifier: z.string(),
    source: viewReference.optional(),
  }),
  z.looseObject({
    connectionType: z.enum(["single_edge_connection", "multi_edge_connection"]),
    type: nodeReference,
    source: viewReference,
  }),
  z.looseObject({
    connectionType: z.enum(["single_reverse_direct_relation", "multi_reverse_direct_relation"]),
    through: z.object({ source: sourceReference, identifier: z.string() }),
    source: viewReference,
  }),
]);

export const viewDefinition = viewId.extend({
  ...described,
  filter: z.record(z.string(), z.unknown()).nullish(),
  /** Of a view of records. */
  streamId: z.array(z.string()).optional(),
  implements: z.array(viewReference).default([]),
  properties: z.record(propertyName, viewProperty).default({}),
});

export type Stamped<T> = T & { createdTime: number; lastUpdatedTime: number; isGlobal: boolean };
export type SpaceDefinition = z.infer<typeof spaceDefinition>;
export type ContainerDefinition = z.infer<typeof containerDefinition>;
export type ContainerProperty = z.infer<typeof containerProperty>;
export type ViewDefinition = z.infer<typeof viewDefinition>;
export type SourceReference = z.infer<typeof sourceReference>;
