import { randomUUID } from "node:crypto";
import { messageOf } from "../../../src/base/errors.js";
import { unlessAborted } from "../../../src/base/waiting.js";
import { ALL_CAPABILITIES } from "../../../src/cdf/emulator/access.js";
import { ApiError, refuse } from "../../../src/cdf/emulator/errors.js";
import { LocalProject } from "../../../src/cdf/emulator/project.js";
import { adminRoutes } from "./admin.js";
import { aiRoutes, chatRoutes } from "./ai.js";
import { ScopedRights } from "./rights.js";

/** The local project with what only tests need: limited tokens, late commits, the AI endpoints and administration. */
export class TestProject extends LocalProject {
  /** Set it to `async (messages, signal) => text` to answer the agent and chat completion endpoints. */
  chat = async (_messages, _signal) => refuse("The project has no language model. Set `chat`.");

  #tokens = new Map();
  #backdatingMs = 0;

  constructor(path, options = {}) {
    const asked = [];
    const chats = chatRoutes((messages, bodyFor) => void asked.push({ messages, bodyFor }));
    const routes = [...adminRoutes.all, ...aiRoutes.all, ...chats.all, ...(options.routes ?? [])];
    super(path, { ...options, routes });
    this.transport = async (request, signal) => {
      signal.throwIfAborted();
      asked.length = 0;
      const response = this.handle(request);
      const [chat] = asked;
      if (!chat) return response;
      try {
        const answer = await unlessAborted(this.chat(chat.messages, signal), signal);
        return { ...response, body: JSON.stringify(chat.bodyFor(answer)) };
      } catch (error) {
        signal.throwIfAborted();
        return this.refusal(
          error instanceof ApiError ? error : new ApiError(502, `The language model failed: ${messageOf(error)}`),
        );
      }
    };
  }

  /** Without `capabilities` the token has all rights. */
  issueToken({ capabilities = ALL_CAPABILITIES, expiresAtMs = Number.POSITIVE_INFINITY } = {}) {
    const token = `local-${randomUUID()}`;
    this.#tokens.set(token, { rights: new ScopedRights(capabilities), expiresAtMs });
    return token;
  }

  /** Stamps the writes of the synchronous `work` in the past, as if they had taken `delayMs` to commit. */
  backdated(delayMs, work) {
    this.#backdatingMs += delayMs;
    try {
      return work();
    } finally {
      this.#backdatingMs -= delayMs;
    }
  }

  protected override rightsOf(token) {
    const grant = this.#tokens.get(token);
    return grant && this.clock.now() < grant.expiresAtMs ? grant.rights : super.rightsOf(token);
  }

  protected override writeTime() {
    return this.clock.now() - this.#backdatingMs;
  }
}
