import { createInterface } from "node:readline";
import { environmentFrom } from "../../src/base/config/secrets.js";
import { handle } from "../../src/pipeline/run/handle.js";
import type { Result } from "../../src/run/types.js";

/*
 * The Node end of handler.py. Each message is one line of JSON. Python sends a `Call`, then a `TokenReply` for each
 * request for a token. Log lines travel as JSON too, so that no text in one can pass for a message.
 */

interface Call {
  payload: unknown;
  baseUrl: string;
  project: string;
  secrets: Record<string, string>;
  /** Epoch milliseconds. */
  startedAt: number;
  /** The end of the budget that Python keeps for itself, to report a Node that hangs. */
  reserveMs: number;
}

type TokenReply = { id: number; token: string } | { id: number; error: string };
type Message = { log: string } | { tokenRequest: number } | { result: Result };

function send(message: Message): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

class HostTokens {
  private readonly waiting = new Map<number, (reply: TokenReply) => void>();
  private lastId = 0;

  async request(): Promise<string> {
    const id = ++this.lastId;
    send({ tokenRequest: id });
    const reply = await new Promise<TokenReply>((resolve) => this.waiting.set(id, resolve));
    if ("error" in reply) throw new Error(`the function's client gave no token (${reply.error})`);
    return reply.token;
  }

  deliver(reply: TokenReply): void {
    this.waiting.get(reply.id)?.(reply);
    this.waiting.delete(reply.id);
  }
}

/** Resolves with the call. `onClose` means that Python has gone. */
function listen(tokens: HostTokens, onClose: () => void): Promise<Call> {
  process.stdout.on("error", onClose);
  return new Promise((resolve) => {
    const lines = createInterface({ input: process.stdin }).on("close", onClose);
    lines.on("line", (line) => {
      const message: Call | TokenReply = JSON.parse(line);
      if ("id" in message) tokens.deliver(message);
      else resolve(message);
    });
  });
}

export async function callFromBridge(stop: AbortController): Promise<number> {
  const tokens = new HostTokens();
  const call = await listen(tokens, () => stop.abort());
  const { env, warnings } = environmentFrom(call.secrets);
  for (const warning of warnings) send({ log: `[WARNING] ${warning}` });
  const result = await handle(call.payload, {
    env: { ...process.env, ...env, CDF_URL: call.baseUrl, CDF_PROJECT: call.project },
    token: () => tokens.request(),
    startedAt: call.startedAt - call.reserveMs,
    signal: stop.signal,
    log: (level, message) => send({ log: `[${level}] ${message}` }),
  });
  const durationMs = Date.now() - call.startedAt;
  send({ result: { ...result, durationMs, warnings: [...warnings, ...result.warnings] } });
  return 0;
}
