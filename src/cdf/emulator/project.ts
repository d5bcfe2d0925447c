import { randomUUID } from "node:crypto";
import { type Clock, systemClock } from "../../base/clock.js";
import { ExtractorError, messageOf } from "../../base/errors.js";
import type { HttpRequest, HttpResponse, Transport } from "../../base/http.js";
import { unlessAborted } from "../../base/waiting.js";
import { ALL_CAPABILITIES, type Capability, Rights } from "./access.js";
import { Database } from "./database.js";
import { ApiError, checked, itemsBody, refuse } from "./errors.js";
import { toJson } from "./json.js";
import type { Catalog } from "./modeling/catalog.js";
import { catalogReader } from "./modeling/routes.js";
import { upgradeStandardModels } from "./modeling/standard/upgrade.js";
import { type Quirks, withDefaults } from "./quirks.js";
import { Resources } from "./resources.js";
import { type ApiCall, type ChatMessage, PendingChat, PlainText, type Route } from "./route.js";
import { onlyReads, type Router, routerWith } from "./router.js";
import { asApiError, bodyBytes, bodyJson } from "./wire.js";

export type { Capability, ChatMessage, Quirks };

/** A name that is reserved for this machine. Only `transport` answers to it. */
const ORIGIN = "http://cdf.localhost";
/** Not a secret: every process that opens the file must agree on it, and the file is theirs to read anyway. */
const ALL_RIGHTS_TOKEN = "local-all-rights-token";
const NO_RIGHTS = new Rights([]);

interface ProjectOptions {
  clock?: Clock;
  project?: string;
  quirks?: Partial<Quirks>;
  /** Endpoints to serve besides its own. */
  routes?: Route[];
}

/** The part of CDF's HTTP API that the extractor uses, over SQLite. */
export class LocalProject {
  /** Answers the agent and chat completion endpoints. */
  chat?: (messages: ChatMessage[], signal: AbortSignal) => Promise<string>;
  /** The variables that point the extractor at `transport`, with all rights. */
  readonly env: { CDF_URL: string; CDF_PROJECT: string; CDF_TOKEN: string };

  private readonly tokens = new Map([
    [ALL_RIGHTS_TOKEN, { rights: new Rights(ALL_CAPABILITIES), expiresAtMs: Number.POSITIVE_INFINITY }],
  ]);
  private readonly resources: Resources;
  private readonly catalog: ApiCall["catalog"];
  private serial = 0;
  private backdatingMs = 0;
  private isClosed = false;

  private constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    project: string,
    readonly quirks: Quirks,
    private readonly findRoute: Router,
  ) {
    this.env = { CDF_URL: ORIGIN, CDF_PROJECT: project, CDF_TOKEN: ALL_RIGHTS_TOKEN };
    this.resources = new Resources(database);
    this.catalog = catalogReader(this.resources);
  }

  /** `path` is a file, created when missing, or `:memory:`. */
  static open(path: string, options: ProjectOptions = {}): LocalProject {
    const { clock = systemClock, project = "local", quirks, routes = [] } = options;
    return new LocalProject(
      Database.open(path, upgradeStandardModels),
      clock,
      project,
      withDefaults(quirks),
      routerWith(routes),
    );
  }

  /** Answers everything but chat, which has to wait for a model. */
  handle(request: HttpRequest): HttpResponse {
    try {
      const { status, result } = this.dispatch(request);
      if (result instanceof PendingChat) refuse("Chat is asynchronous: send it through `transport`.");
      return this.respond(status, result);
    } catch (error) {
      return this.refusal(error);
    }
  }

  readonly transport: Transport = async (request, signal) => {
    signal.throwIfAborted();
    try {
      const { status, result } = this.dispatch(request);
      return this.respond(status, result instanceof PendingChat ? await this.answer(result, signal) : result);
    } catch (error) {
      signal.throwIfAborted();
      return this.refusal(error);
    }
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

  /** A token that this object alone knows. Without `capabilities` it has all rights. */
  issueToken(options: { capabilities?: Capability[]; expiresAtMs?: number } = {}): string {
    const { capabilities = ALL_CAPABILITIES, expiresAtMs = Number.POSITIVE_INFINITY } = options;
    const token = `local-${randomUUID()}`;
    this.tokens.set(token, { rights: new Rights(capabilities), expiresAtMs });
    return token;
  }

  /** Stamps the writes of the synchronous `work` in the past, as if they had taken `delayMs` to commit. */
  backdated<T>(delayMs: number, work: () => T): T {
    const before = this.backdatingMs;
    this.backdatingMs += delayMs;
    try {
      return work();
    } finally {
      this.backdatingMs = before;
    }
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

  private dispatch(request: HttpRequest): { status: number; result: unknown } {
    if (this.isClosed) throw new ExtractorError("it has been closed.");
    const url = new URL(request.url, ORIGIN);
    const { route, params } = this.findRoute(request.method.toUpperCase(), url.pathname);
    const rights = route.isPublic ? NO_RIGHTS : this.authenticate(request, params.project);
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
        now: Math.floor(this.clock.now() - this.backdatingMs),
        serial: this.serial,
        project: this.env.CDF_PROJECT,
        rights,
        quirks: this.quirks,
        database: this.database,
        resources: this.resources,
        catalog: () => (catalog ??= this.catalog()),
      }),
    );
    return { status: route.status ?? 200, result: Array.isArray(result) ? { items: result } : (result ?? {}) };
  }

  private authenticate({ headers }: HttpRequest, project = this.env.CDF_PROJECT): Rights {
    const grant = this.tokens.get(/^Bearer (.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "");
    if (grant && this.clock.now() < grant.expiresAtMs && project === this.env.CDF_PROJECT) return grant.rights;
    throw new ApiError(401, "Unauthorized");
  }

  private async answer({ messages, bodyFor }: PendingChat, signal: AbortSignal): Promise<unknown> {
    if (!this.chat) refuse("The local project has no language model behind its AI endpoints. Set llm.provider.");
    try {
      return bodyFor(await unlessAborted(this.chat(messages, signal), signal));
    } catch (error) {
      throw error instanceof ApiError ? error : new ApiError(502, `The language model failed: ${messageOf(error)}`);
    }
  }

  private respond(status: number, result: unknown): HttpResponse {
    const [type, body] =
      result instanceof PlainText ? ["text/plain", result.text] : ["application/json", toJson(result)];
    const date = new Date(this.clock.now()).toUTCString();
    const headers = { "content-type": type, date, "x-request-id": `local-${++this.serial}` };
    return { status, headers, body };
  }
}
