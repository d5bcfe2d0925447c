import type { Json } from "../json.js";
import type { FilterConfig, Config as Parsed, PartConfig, PropertyConfig } from "./schema.js";

/** The types follow the schema: every key may be left out, and what is given is only read. */
type Written<T> = [Json] extends [T]
  ? unknown
  : T extends (infer Item)[]
    ? readonly Written<Item>[]
    : T extends object
      ? { readonly [Key in keyof T]?: Written<T[Key]> }
      : T;

/** `Stated` has the keys that are required, or have a short form. */
type Section<T, Stated> = Written<Omit<T, keyof Stated>> & Readonly<Stated>;
type OneOrMore<T> = T | readonly T[];

type View = { space: string; externalId: string; version?: string | number };
type Part = Section<PartConfig, { name: string }>;
type Lookup = Section<NonNullable<PropertyConfig["lookup"]>, { view: View; matchOn: OneOrMore<string> }>;
type Property = Section<PropertyConfig, { property: string; fields?: OneOrMore<string | Part>; lookup?: Lookup }>;
type Filter = Section<FilterConfig, { property: OneOrMore<string> }>;

type Extraction = Section<
  Parsed["extraction"],
  {
    textProperty: OneOrMore<string>;
    properties?: OneOrMore<string | Property>;
    propertiesToExtract?: OneOrMore<string>;
    redact?: OneOrMore<string>;
  }
>;

/** A config as a person writes it, with the keys of the YAML. `handle` needs a `view`. */
export type Config = Section<
  Parsed,
  {
    view?: View;
    targetView?: View;
    extraction: Extraction;
    processing?: Section<Parsed["processing"], { filters?: OneOrMore<Filter> }>;
  }
>;
