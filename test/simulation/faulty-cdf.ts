import { ApiError } from "../../src/cdf/emulator/errors.js";
import { never } from "../support/world.js";
import { injected } from "./journal.js";
import { RECORD_DATA } from "./texts.js";

export const TOKEN_URL = "http://identity.localhost/token";

function laneOf(path) {
  if (path === "/models/instances") return "apply";
  if (path.startsWith("/models/instances/")) return "read";
  return path.startsWith("/raw/") ? "raw" : "other";
}

/** The way from one call to the local project, with everything that can happen on it. */
export class FaultyCdf {
  constructor(simulation, call) {
    Object.assign(this, simulation, { call });
    this.transport = this.journal.guarded((request, signal) => this.#carry(request, signal));
  }

  async #carry(sent, signal) {
    const { call, world, dice } = this;
    if (call.isDead) return never();
    const path = sent.url.replace(/^.*?\/projects\/[^/]+|\?.*/g, "");
    const request = {
      sent,
      path,
      lane: laneOf(path),
      body: sent.body?.[0] === "{" ? JSON.parse(sent.body) : undefined,
    };
    const fault = call.nextFault(request.lane, this.scenario.cdfFaults, request);
    this.oracle.sent(call, request, fault);
    await call.sleep(fault === "slow" ? dice.between(1000, 20_000) : dice.between(5, 80));
    if (signal.aborted) return never();
    if (request.lane === "apply") this.#meddle("edit-in-the-gap", request, call.plan.meddling);
    if (path === "/models/instances/byids") this.#meddle("edit-before-the-read", request, call.plan.meddling / 3);
    if (fault) this.journal.note(`cdf:${fault}`, `${call.name} ${sent.method} ${path}`);
    const takesEffect = !fault || /after|slow|garbled/.test(fault);
    const response = takesEffect ? this.#answer(request) : undefined;
    if (response) this.oracle.exchanged(call, request, response, !fault || fault.startsWith("slow"));
    if (request.lane === "apply") this.#meddle("edit-after-the-write", request, call.plan.meddling / (fault ? 1 : 4));
    if (fault === "slow-reply") await call.sleep(dice.between(200, 2000));
    if (fault?.startsWith("kill")) return call.kill();
    if (fault?.startsWith("stall")) return never();
    if (fault?.startsWith("reset")) throw injected(new Error("socket hang up"));
    if (fault === "garbled") return { ...response, body: response.body.slice(0, response.body.length / 2) };
    if (fault === "throttle") return world.project.refusal(new ApiError(429, "Too many requests"));
    if (!fault?.startsWith("error")) return response;
    // A careless gateway repeats what it was sent.
    const echo = `Failed: ${sent.headers.authorization} ${sent.body?.match(RECORD_DATA)?.[0]}`;
    return world.project.refusal(new ApiError(dice.pick([500, 502, 503, 408]), echo));
  }

  /** Someone changes one of a request's nodes at the worst moment, such as between a fresh read and its write. */
  #meddle(moment, { body }, probability) {
    if (!this.dice.chance(probability)) return;
    this.journal.note(moment);
    this.people.act(this.plant.orders.get(this.dice.pick(body.items).externalId));
  }

  #answer({ sent, lane, body }) {
    const { project } = this.world;
    if (sent.url === TOKEN_URL) return this.#grant();
    if (lane === "apply" && sent.body.includes("zqunwritable")) {
      this.journal.note("refused-value");
      return project.refusal(new ApiError(400, "The value 'zqunwritable' breaks a constraint."));
    }
    if (body?.with?.nodes.limit > this.call.plan.largestPage) {
      this.journal.note("page-timeout");
      return project.refusal(new ApiError(408, "Graph query timed out."));
    }
    const response = project.handle(sent);
    if (response.status === 401) this.journal.note("expired-token");
    if (response.status === 400 && response.body.includes("Cursor has expired")) this.journal.note("expired-cursor");
    return response;
  }

  /** The token may end sooner than its grant says. */
  #grant() {
    const { world, scenario, call } = this;
    const all = (...actions) => ({ actions, scope: { all: {} } });
    const capabilities = [
      { dataModelInstancesAcl: all("READ", scenario.mayCreateNodes ? "WRITE" : "WRITE_PROPERTIES") },
      { dataModelsAcl: all("READ") },
      { filesAcl: all("READ") },
      { rawAcl: all("READ", "WRITE", "LIST") },
      { extractionConfigsAcl: all("READ") },
      { extractionRunsAcl: all("WRITE") },
    ];
    const token = world.project.issueToken({ capabilities, expiresAtMs: world.clock.now() + call.plan.tokenLifeMs });
    this.oracle.secrets.push(token);
    return { status: 200, headers: {}, body: JSON.stringify({ access_token: token, expires_in: 3600 }) };
  }
}
