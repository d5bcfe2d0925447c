import type { Clock } from "../../base/clock.js";
import type { Log } from "../../base/log.js";
import { type ChatReply, type ChatRequest, DoubtfulOutage, type Model } from "../model.js";
import { billIn } from "./bill.js";
import { errorFor } from "./classify-error.js";
import { readCompletion, replyWithin } from "./completion.js";
import { bodyFor, type Fallback, fallbackFor } from "./dialect.js";
import type { Endpoint } from "./endpoint.js";
import { limitWithin, type Room, roomAfter } from "./output-room.js";
import { refusalIn } from "./refusals.js";

/** A model behind the chat-completions protocol. It learns from errors which parameters the provider supports. */
export class ChatCompletions implements Model {
  private readonly fallbacks = new Set<Fallback>();
  private room: Partial<Room> = {};

  constructor(
    readonly name: string,
    private readonly model: string,
    private readonly endpoint: Endpoint,
    private readonly host: { clock: Clock; log: Log },
    private readonly effort?: string,
  ) {}

  async complete(request: ChatRequest, signal: AbortSignal): Promise<ChatReply> {
    const { flavour, remedies } = this.endpoint;
    // Kept for later requests only after a success: an error that quotes a record may well say "temperature".
    const fallbacks = new Set(this.fallbacks);
    let room: Room = { ...this.room, limit: limitWithin(this.room, request) };
    for (;;) {
      const dialect = { flavour, model: this.model, effort: this.effort, fallbacks };
      const body = bodyFor({ ...request, maxOutputTokens: room.limit }, dialect);
      const exchange = await this.endpoint.post(body, signal);
      const refusal = refusalIn(exchange, this.host.log);
      const accept = (reply: ChatReply): ChatReply => {
        this.remember(fallbacks, room);
        const isLowered = room.limit < request.maxOutputTokens;
        return isLowered ? { ...reply, cutWhileReasoning: false, loweredLimit: room.limit } : reply;
      };
      if (!refusal) return accept(readCompletion(exchange, room.limit, remedies.address));
      const bill = billIn(exchange.body);
      const unfinished = replyWithin(refusal);
      if (unfinished) return accept({ ...unfinished, ...bill });
      const error = errorFor(refusal, remedies, this.host);
      const smaller = roomAfter(refusal, error, request, room.limit);
      const mayFallBack = error.kind === "rejected" || error.kind === "transient" || error instanceof DoubtfulOutage;
      const fallback = mayFallBack && fallbackFor(refusal, body, fallbacks);
      if (smaller) room = { ...room, ...smaller };
      else if (fallback) for (const made of [fallback, ...this.fallbacks]) fallbacks.add(made);
      else throw Object.assign(error, { bill });
    }
  }

  private remember(fallbacks: ReadonlySet<Fallback>, room: Room): void {
    this.room = { ...this.room, ...room };
    for (const fallback of fallbacks) {
      if (this.fallbacks.has(fallback)) continue;
      this.fallbacks.add(fallback);
      if (fallback === "no reasoning effort" && this.effort)
        this.host.log.warn(
          `${this.name} refused llm.reasoningEffort: ${this.effort}, so it is left out. Choose another.`,
        );
      else this.host.log.info(`${this.name} refused a parameter. Requests now go with ${fallback}.`);
    }
  }
}
