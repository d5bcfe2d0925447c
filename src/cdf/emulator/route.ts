import type * as z from "zod";
import type { Rights } from "./access.js";
import type { Database } from "./database.js";
import type { Catalog } from "./modeling/catalog.js";
import type { Quirks } from "./quirks.js";
import type { Resources } from "./resources.js";

/** One request, inside its transaction. */
export interface ApiCall {
  url: URL;
  headers: Record<string, string>;
  /** The decoded path segment that the route writes as `{name}`. */
  param(name: string): string;
  /** The JSON body, checked. A mismatch is a 400. */
  body<T>(schema: z.ZodType<T>): T;
  /** The body's `items`, checked: at least one, and at most `most`. */
  items<T>(item: z.ZodType<T>, most: number): T[];
  /** The query string, checked. */
  query<T>(schema: z.ZodType<T>): T;
  /** The body as it was sent, less any gzip. */
  bytes(): Buffer;
  /** The time that this request's writes carry. */
  now: number;
  /** Counts the requests since the project was opened. */
  serial: number;
  project: string;
  rights: Rights;
  quirks: Quirks;
  database: Database;
  resources: Resources;
  /** The data model as the request found it. */
  catalog(): Catalog;
}

export interface Route {
  /** A GET, or a POST to `…/byids`, `/list`, `/query` or `/sync`, must not write. */
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** Below the project's prefix, with `{name}` for a parameter. */
  path: string;
  /** The path starts at the server's root instead. */
  fromRoot?: boolean;
  /** It needs no token, as an upload address does. */
  isPublic?: boolean;
  /** 200 unless given. */
  status?: number;
  /** Returns the response's body, or the list of its `items`. Throwing an `ApiError` undoes its writes. */
  handle(call: ApiCall): unknown;
}

/** The endpoints of one part of the API, in the order in which they are tried. */
export class Routes {
  readonly all: Route[] = [];

  get(path: string, handle: Route["handle"]): void {
    this.all.push({ method: "GET", path, handle });
  }

  post(path: string, handle: Route["handle"]): void {
    this.all.push({ method: "POST", path, handle });
  }

  /** A POST that answers 201. */
  create(path: string, handle: Route["handle"]): void {
    this.all.push({ method: "POST", path, status: 201, handle });
  }
}

/** A route's result that is not JSON. */
export class PlainText {
  constructor(readonly text: string) {}
}
