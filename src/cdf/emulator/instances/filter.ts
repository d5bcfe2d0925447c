import * as z from "zod";
import { isPlainObject, lookUp } from "../../../base/data.js";
import { nodeName } from "../../ids.js";
import type { NodeId } from "../../types.js";
import { checked, refuse } from "../errors.js";
import { toJson } from "../json.js";
import { nodeReference, type SourceReference, sourceReference } from "../modeling/definitions.js";
import { hiddenFractionMs } from "../quirks.js";
import type { ApiCall } from "../route.js";
import { type Operand, operandFor, readableSource } from "./properties.js";
import type { InstanceType } from "./store.js";
import { storedItem, storedTimestamp } from "./values.js";

/** The local project's own limit, well inside SQLite's. */
const DEEPEST_NESTING = 20;

const path = z.array(z.string()).min(2).max(3);
const value = z.custom<unknown>((given) => given !== undefined && given !== null, "a value is required");
const limits = { gt: value.optional(), gte: value.optional(), lt: value.optional(), lte: value.optional() };
const bounds = z.object(limits);
const SHAPES = {
  filters: z.array(z.unknown()).min(1),
  property: z.strictObject({ property: path }),
  value: z.strictObject({ property: path, value }),
  values: z.strictObject({ property: path, values: z.array(value).min(1).max(1000) }),
  range: z.strictObject({ property: path, ...limits }),
  overlaps: z.strictObject({ startProperty: path, endProperty: path, ...limits }),
  nested: z.strictObject({ scope: path, filter: value }),
  sources: z.array(sourceReference).min(1),
  nodes: z.array(nodeReference).min(1).max(1000),
  nothing: z.strictObject({}),
};
const COMPARISONS = { gt: ">", gte: ">=", lt: "<", lte: "<=" };

type Bounds = z.infer<typeof bounds>;

interface Spot {
  /** The node being tested. */
  alias: string;
  depth: number;
  /** Every match of the whole filter must match this part. */
  isBinding: boolean;
}

const TOP: Spot = { alias: "n", depth: 0, isBinding: true };

/** Turns CDF filters into SQL on the node `n`, and notes what they reveal about where the matches lie. */
export class FilterCompiler {
  /** For `?1`, `?2` and so on. */
  readonly parameters: (string | number)[] = [];
  /** Inclusive bounds on the matches' `lastUpdatedTime`. */
  window?: { from: number; to: number };
  /** The matches can be found by their ids. */
  isByKey = false;

  constructor(
    private readonly call: ApiCall,
    private readonly kind: InstanceType,
  ) {}

  compile(filter: unknown, place: Spot = TOP): string {
    if (place.depth > DEEPEST_NESTING)
      refuse(`A filter nests deeper than ${DEEPEST_NESTING} levels, or refers to itself.`);
    const [entry, extra] = isPlainObject(filter) ? Object.entries(filter) : [];
    if (!entry || extra) refuse("A filter must be an object with exactly one operator.");
    const [name, body] = entry;
    const operator = lookUp(this.operators, name) ?? refuse(`Unknown filter operator '${name}'.`);
    return `(${operator(body, { ...place, depth: place.depth + 1 })})`;
  }

  hasData(reference: SourceReference, place: Spot = TOP): string {
    const { filter, containers } = readableSource(this.call, reference);
    if (filter) return this.compile(filter, place);
    const tests = containers.map(
      (container) => `json_type(${place.alias}.data, '$."${nodeName(container)}"') NOT NULL`,
    );
    return tests.join(" AND ") || "TRUE";
  }

  bind(parameter: string | number): string {
    return `?${this.parameters.push(parameter)}`;
  }

  /** SQL for a set of values. */
  bindAll(values: unknown[]): string {
    return `(SELECT value FROM json_each(${this.bind(toJson(values))}))`;
  }

  isOneOf(ids: NodeId[], alias: string): string {
    const keys = this.bind(toJson(ids.map(({ space, externalId }) => ({ space, externalId }))));
    return `${alias}.id IN (SELECT k.id FROM json_each(${keys}) j CROSS JOIN ${this.kindOf(alias)}s k
      ON k.external_id = j.value ->> 'externalId' AND k.space = j.value ->> 'space')`;
  }

  /** A nested filter is on a node, whatever holds the relation. */
  private kindOf(alias: string): InstanceType {
    return alias === TOP.alias ? this.kind : "node";
  }

  private readonly operators: Record<string, (body: unknown, place: Spot) => string> = {
    and: (body, place) => this.joined("AND", checked(SHAPES.filters, body), place),
    or: (body, place) => this.joined("OR", checked(SHAPES.filters, body), { ...place, isBinding: false }),
    not: (body, place) => `${this.compile(body, { ...place, isBinding: false })} IS NOT TRUE`,
    matchAll: (body) => checked(SHAPES.nothing, body) && "TRUE",
    hasData: (body, place) =>
      checked(SHAPES.sources, body)
        .map((reference) => this.hasData(reference, place))
        .join(" AND "),
    equals: (body, place) => this.equals(checked(SHAPES.value, body), place),
    in: (body, place) => this.anyOf(checked(SHAPES.values, body), place),
    containsAny: (body, place) => this.anyOf(this.onList(body, place), place),
    containsAll: (body, place) => this.allOf(this.onList(body, place), place),
    prefix: (body, place) => this.prefix(checked(SHAPES.value, body), place),
    exists: (body, place) => this.exists(this.operand(checked(SHAPES.property, body).property, place)),
    range: (body, place) => this.range(checked(SHAPES.range, body), place),
    overlaps: (body, place) => this.overlaps(checked(SHAPES.overlaps, body), place),
    nested: (body, place) => this.nested(checked(SHAPES.nested, body), place),
    instanceReferences: (body, place) => {
      this.isByKey ||= place.isBinding;
      return this.isOneOf(checked(SHAPES.nodes, body), place.alias);
    },
  };

  /** As a balanced tree, since SQLite limits an expression's depth. */
  private joined(word: string, filters: unknown[], place: Spot): string {
    if (filters.length === 1) return this.compile(filters[0], place);
    const half = filters.length >> 1;
    return `(${this.joined(word, filters.slice(0, half), place)} ${word} ${this.joined(word, filters.slice(half), place)})`;
  }

  private operand(property: string[], place: Spot): Operand {
    return operandFor(this.call, property, place.alias, this.kindOf(place.alias));
  }

  /** A filter's value in the form in which it would be stored. */
  private item({ label, type, base }: Operand, given: unknown): unknown {
    const isoTime = base?.endsWith("Time") && this.call.quirks.isoRangeBounds === "accepted" && storedTimestamp(given);
    if (isoTime) return Date.parse(isoTime);
    const item = type.type === "direct" && Array.isArray(given) ? { space: given[0], externalId: given[1] } : given;
    return storedItem(type, item, (reason) => refuse(`Invalid filter value for property '${label}'. ${reason}`));
  }

  /** A value passes through SQLite's JSON reader, as the stored one does, so that the two compare alike. */
  private literal(operand: Operand, given: unknown): string {
    if (operand.type.list && !Array.isArray(given)) {
      refuse(`Property '${operand.label}' is a list. Compare it with a list, or use containsAny.`);
    }
    const stored = operand.type.list
      ? (given as unknown[]).map((item) => this.item(operand, item))
      : this.item(operand, given);
    return `(${this.bind(toJson(stored))} ->> '$')`;
  }

  private equals({ property, value }: z.infer<typeof SHAPES.value>, place: Spot): string {
    const operand = this.operand(property, place);
    if (operand.base === "lastUpdatedTime") return this.range({ property, gte: value, lte: value }, place);
    this.isByKey ||= place.isBinding && operand.base === "externalId";
    return `${operand.sql} = ${this.literal(operand, value)}`;
  }

  private onList(body: unknown, place: Spot): z.infer<typeof SHAPES.values> {
    const filter = checked(SHAPES.values, body);
    const { type, label } = this.operand(filter.property, place);
    return type.list ? filter : refuse(`Property '${label}' is not a list. Use equals or in.`);
  }

  private anyOf({ property, values }: z.infer<typeof SHAPES.values>, place: Spot): string {
    const operand = this.operand(property, place);
    const wanted = this.bindAll(values.map((item) => this.item(operand, item)));
    this.isByKey ||= place.isBinding && operand.base === "externalId";
    return operand.type.list
      ? `EXISTS (SELECT 1 FROM json_each(${operand.sql}) WHERE value IN ${wanted})`
      : `${operand.sql} IN ${wanted}`;
  }

  private allOf({ property, values }: z.infer<typeof SHAPES.values>, place: Spot): string {
    const operand = this.operand(property, place);
    const wanted = this.bindAll(values.map((item) => this.item(operand, item)));
    return `NOT EXISTS (SELECT value FROM ${wanted} EXCEPT SELECT value FROM json_each(${operand.sql}))`;
  }

  private prefix({ property, value }: z.infer<typeof SHAPES.value>, place: Spot): string {
    const operand = this.operand(property, place);
    const { sql, type, label } = operand;
    if (!type.list && type.type !== "text") refuse(`A prefix filter needs text or a list, and '${label}' is neither.`);
    const start = this.literal(operand, value);
    if (!type.list) return `instr(${sql}, ${start}) = 1`;
    return `${sql} NOT NULL AND NOT EXISTS
      (SELECT key, value FROM json_each(${start}) EXCEPT SELECT key, value FROM json_each(${sql}))`;
  }

  private exists({ sql, type }: Operand): string {
    return this.call.quirks.existsMatchesEmpty ? `${sql} NOT NULL` : `${sql} <> '${type.list ? "[]" : ""}'`;
  }

  private range({ property, ...given }: z.infer<typeof SHAPES.range>, place: Spot): string {
    const operand = this.operand(property, place);
    const sql = this.within(operand, checkedBounds(given));
    if (place.isBinding && operand.base === "lastUpdatedTime") {
      const time = (bound: unknown, open: number): number =>
        bound === undefined ? open : Number(this.item(operand, bound)) - hiddenFractionMs(this.call.quirks);
      const { from = Number.MIN_SAFE_INTEGER, to = Number.MAX_SAFE_INTEGER } = this.window ?? {};
      this.window = {
        from: Math.max(from, Math.ceil(time(given.gte, from)), Math.floor(time(given.gt, from - 1)) + 1),
        to: Math.min(to, Math.floor(time(given.lte, to)), Math.ceil(time(given.lt, to + 1)) - 1),
      };
    }
    return sql;
  }

  private overlaps({ startProperty, endProperty, ...given }: z.infer<typeof SHAPES.overlaps>, place: Spot): string {
    const { gt, gte, lt, lte } = checkedBounds(given);
    const [start, end] = [this.operand(startProperty, place), this.operand(endProperty, place)];
    return `coalesce(${start.sql}, ${end.sql}) NOT NULL
      AND (${start.sql} IS NULL OR ${this.within(start, { lt, lte })})
      AND (${end.sql} IS NULL OR ${this.within(end, { gt, gte })})`;
  }

  private within(operand: Operand, given: Bounds): string {
    const { sql, type, base, label } = operand;
    const isRefusedId = base && type.type === "text" && this.call.quirks.rangeOnIds === "refused";
    if (isRefusedId || type.list || ["direct", "json", "boolean", "enum"].includes(type.type)) {
      refuse(`Property '${label}' does not support range filters.`);
    }
    const tests = Object.entries(COMPARISONS).flatMap(([name, sign]) => {
      const bound = given[name as keyof Bounds];
      return bound === undefined ? [] : [`${sql} ${sign} ${this.literal(operand, bound)}`];
    });
    return tests.join(" AND ") || "TRUE";
  }

  private nested({ scope, filter }: z.infer<typeof SHAPES.nested>, place: Spot): string {
    const { sql, type, label } = this.operand(scope, place);
    if (type.type !== "direct" || type.list) refuse(`A nested filter needs a single direct relation, not '${label}'.`);
    const alias = `n${place.depth}`;
    return `EXISTS (SELECT 1 FROM nodes ${alias} WHERE ${alias}.external_id = ${sql} ->> 'externalId'
      AND ${alias}.space = ${sql} ->> 'space' AND ${alias}.deleted IS NULL
      AND ${this.compile(filter, { alias, depth: place.depth, isBinding: false })})`;
  }
}

function checkedBounds(given: Bounds): Bounds {
  if (Object.keys(given).length === 0) refuse("A range needs at least one of gt, gte, lt and lte.");
  if (("gt" in given && "gte" in given) || ("lt" in given && "lte" in given)) {
    refuse("A range takes one lower and one upper bound at most.");
  }
  return given;
}
