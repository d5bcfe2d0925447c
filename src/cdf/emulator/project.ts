import { type Clock, systemClock } from "../../base/clock.js";
import { ExtractorError } from "../../base/errors.js";
import type { HttpRequest, HttpResponse, Transport } from "../../base/http.js";
import { Rights } from "./access.js";
import { Database } from "./database.js";
import { ApiError, checked, itemsBody } from "./errors.js";
import { toJson } from "./json.js";
import type { Catalog } from "./modeling/catalog.js";
import { catalogReader } from "./modeling/routes.js";
import { upgradeStandardModels } from "./modeling/standard/upgrade.js";
import { type Quirks, withDefaults } from "./quirks.js";
import { Resources } from "./resources.js";
import { type ApiCall, PlainText, type Route } from "./route.js";
import { onlyReads, type Router, routerWith } from "./router.js";
import { asApiError, bodyBytes, bodyJson } from "./wire.js";

/** A name that is reserved for this machine. Only `transport` answers to it. */
const ORIGIN = "http://cdf.localhost";
/** Not a secret: every process that opens the file must agree on it, and the file is theirs to read anyway. */
const ALL_RIGHTS_TOKEN = "local-all-rights-token";

interface ProjectOptions {
  clock?: Clock;
  project?: string;
  quirks?: Partial<Quirks>;
  /** Endpoints to serve besides its own. */
  routes?: Route[];
}

/** The part of CDF's HTTP API that the extractor uses, over SQLite. */
export class LocalProject {
  /** The variables that point the extractor at `transport`, with all rights. */
  readonly env: { CDF_URL: string; CDF_PROJECT: string; CDF_TOKEN: string };

  readonly quirks: Quirks;

  protected readonly clock: Clock;
  private readonly findRoute: Router;
  private readonly database: Database;
  private readonly resources: Resources;
  private readonly catalog: ApiCall["catalog"];
  private serial = 0;
  private isClosed = false;

  constructor(path: string, { clock = systemClock, project = "local", quirks, routes = [] }: ProjectOptions = {}) {
    this.env = { CDF_URL: ORIGIN, CDF_PROJECT: project, CDF_TOKEN: ALL_RIGHTS_TOKEN };
    this.quirks = withDefaults(quirks);
    this.clock = clock;
    this.findRoute = routerWith(routes);
    this.database = Database.open(path, upgradeStandardModels);
    this.resources = new Resources(this.database);
    this.catalog = catalogReader(this.resources);
  }

  /** `path` is a file, created when missing, or `:memory:`. */
  static open(path: string, options?: ProjectOptions): LocalProject {
    return new LocalProject(path, options);
  }

  handle(request: HttpRequest): HttpResponse {
    try {
      return this.dispatch(request);
    } catch (error) {
      return this.refusal(error);
    }
  }

  readonly transport: Transport = async (request, signal) => {
    signal.throwIfAborted();
    return this.handle(request);
  };

  /** Calls a path below the project with all rights. A refusal is thrown as an `ApiError`. */
  api<T>(method: string, path: string, body?: unknown): T {
    const response = this.handle({
      method,
      url: `${ORIGIN}/api/v1/projects/${encodeURIComponent(this.env.CDF_PROJECT)}${path}`,
      headers: { authorization: `Bearer ${ALL_RIGHTS_TOKEN}`, "cdf-version": "alpha" },
      body: body === undefined ? undefined : toJson(body),
    });
    const parsed = JSON.parse(response.body);
    if (response.status < 400) return parsed;
    const { code, message, ...fields } = parsed.error;
    throw new ApiError(code, message, fields);
  }

  /** The response that carries `error`, in CDF's form. */
  refusal(error: unknown): HttpResponse {
    const { status, message, fields } = asApiError(error);
    const response = this.respond(status, { error: { code: status, message, ...fields } });
    if (status === 429 && this.quirks.sendsRetryAfter) response.headers["retry-after"] = "1";
    return response;
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.database.close();
  }

  protected rightsOf(token: string): Rights | undefined {
    return token === ALL_RIGHTS_TOKEN ? new Rights() : undefined;
  }

  /** The time that a request's writes carry. */
  protected writeTime(): number {
    return this.clock.now();
  }

  private dispatch(request: HttpRequest): HttpResponse {
    if (this.isClosed) throw new ExtractorError("it has been closed.");
    const url = new URL(request.url, ORIGIN);
    const { route, params } = this.findRoute(request.method.toUpperCase(), url.pathname);
    const rights = route.isPublic ? new Rights() : this.authenticate(request, params.project);
    let catalog: Catalog | undefined;
    const result = this.database.transaction(onlyReads(route) ? "read" : "write", () =>
      route.handle({
        url,
        headers: request.headers,
        param: (name) => params[name] ?? "",
        body: (schema) => checked(schema, bodyJson(request)),
        items: (item, most) => checked(itemsBody(item, most), bodyJson(request)).items,
        query: (schema) => checked(schema, Object.fromEntries(url.searchParams)),
        bytes: () => bodyBytes(request),
        now: Math.floor(this.writeTime()),
        serial: this.serial,
        project: this.env.CDF_PROJECT,
        rights,
        quirks: this.quirks,
        database: this.database,
        resources: this.resources,
        catalog: () => (catalog ??= this.catalog()),
      }),
    );
    return this.respond(route.status ?? 200, Array.isArray(result) ? { items: result } : (result ?? {}));
  }

  private authenticate({ headers }: HttpRequest, project = this.env.CDF_PROJECT): Rights {
    const rights = this.rightsOf(/^Bearer (.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "");
    if (rights && project === this.env.CDF_PROJECT) return rights;
    throw new ApiError(401, "Unauthorized");
  }

  private respond(status: number, result: unknown): HttpResponse {
    const [type, body] =
      result instanceof PlainText ? ["text/plain", result.text] : ["application/json", toJson(result)];
    const date = new Date(this.clock.now()).toUTCString();
    const headers = { "content-type": type, date, "x-request-id": `local-${++this.serial}` };
    return { status, headers, body };
  }
}
