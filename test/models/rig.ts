import { setMaxListeners } from "node:events";
import { configSchema } from "../../src/base/config/schema.js";
import { Stopped } from "../../src/base/errors.js";
import { Log } from "../../src/base/log.js";
import { ModelGateway } from "../../src/models/gateway.js";
import { ModelError } from "../../src/models/model.js";
import { VirtualClock } from "../support/virtual-clock.js";

export const ANSWER = { text: '{"records":[]}', finish: "stop", usage: { inputTokens: 80, outputTokens: 20 } };

export function configWith(sections = {}) {
  return configSchema.parse({
    view: { space: "s", externalId: "V" },
    extraction: { textProperty: "text" },
    ...sections,
  });
}

export function requestAbout(text, more = {}) {
  const messages = [
    { role: "system", content: "Extract the values. Answer in JSON." },
    { role: "user", content: JSON.stringify([{ id: "r1", text }]) },
  ];
  return { messages, recordCount: 1, maxOutputTokens: 200, ...more };
}

export const textIn = ({ messages }) => JSON.parse(/\[\{.*\}\]$/s.exec(messages.at(-1).content)[0])[0].text;
export const isProbe = (request) => textIn(request) === "Connection test.";
export const tooManyRequests = (headers = {}) => new ModelError("throttled", "429", { headers });

/** A gateway in virtual time, before a model that answers as `behave(request, clock)` does. */
export function rig(behave, { seconds = 60, seed = 1, model = {}, month = {}, ...sections } = {}) {
  const clock = new VirtualClock({ seed });
  const startMs = clock.now();
  const budget = new AbortController();
  setMaxListeners(0, budget.signal);
  clock.after(seconds * 1000, () => budget.abort(new Stopped("time_budget", "The time is up")));
  const log = new Log(() => {});
  const sent = [];
  const elapsedMs = () => clock.now() - startMs;
  const complete = async (request) => {
    const entry = { request, atMs: elapsedMs() };
    sent.push(entry);
    try {
      const reply = await behave(request, clock);
      entry.answeredAtMs = elapsedMs();
      return reply;
    } catch (error) {
      entry.error = error;
      throw error;
    }
  };
  const gateway = new ModelGateway({
    model: { name: "scripted", complete, ...model },
    config: configWith(sections),
    clock,
    log,
    deadline: { atMs: startMs + seconds * 1000, signal: budget.signal },
    spentThisMonth: { modelCalls: 0, tokens: 0, ...month },
  });
  const outcomeOf = (text) => gateway.complete(requestAbout(text)).catch((error) => error);
  const askAbout = (texts) => clock.run(Promise.all(texts.map(outcomeOf)));
  /** Keeps the gateway supplied until it stops. */
  const backfill = async () => {
    const worker = async () => {
      for (;;) await gateway.complete(requestAbout("pump leaks"));
    };
    const ends = await clock.run(Promise.allSettled(Array.from({ length: gateway.maxConcurrency * 2 }, worker)));
    const answered = sent.filter((entry) => entry.answeredAtMs !== undefined);
    const throttledShare = sent.filter((entry) => entry.error?.kind === "throttled").length / sent.length;
    return { answered, throttledShare, ends: ends.map(({ reason }) => reason) };
  };
  return { gateway, clock, log, sent, signal: budget.signal, elapsedMs, outcomeOf, askAbout, backfill };
}

/** Takes a second on average, give or take `spread`. */
export async function answerSlowly(_request, clock, spread = 0) {
  await clock.sleep(1000 * (1 + spread * (2 * clock.random() - 1)));
  return ANSWER;
}

export async function refuse(clock, error) {
  await clock.sleep(20);
  throw error;
}

export function admitting(most, { headers = {}, spread = 0 } = {}) {
  let active = 0;
  return async (request, clock) => {
    if (active >= most) return refuse(clock, tooManyRequests(headers));
    active += 1;
    return answerSlowly(request, clock, spread).finally(() => {
      active -= 1;
    });
  };
}

/** A limit for each minute that is refilled evenly, as OpenAI's is, or renewed all at once. */
export function metered({ unit, limit, cost = () => 1, renewal, silent = false }) {
  let left = limit;
  let lastMs = 0;
  return async (request, clock) => {
    const nowMs = clock.now();
    lastMs ||= nowMs;
    if (renewal === "even") left = Math.min(limit, left + ((nowMs - lastMs) * limit) / 60_000);
    else if (Math.floor(nowMs / 60_000) > Math.floor(lastMs / 60_000)) left = limit;
    lastMs = nowMs;
    const isAdmitted = left >= cost(request);
    if (isAdmitted) left -= cost(request);
    const resetMs = renewal === "even" ? (1 - left / limit) * 60_000 : 60_000 - (nowMs % 60_000);
    const headers = silent
      ? {}
      : {
          [`x-ratelimit-limit-${unit}`]: `${limit}`,
          [`x-ratelimit-remaining-${unit}`]: `${Math.floor(left)}`,
          [`x-ratelimit-reset-${unit}`]: renewal === "even" ? `0m${resetMs / 1000}s` : `${Math.ceil(resetMs / 1000)}`,
        };
    if (!isAdmitted) return refuse(clock, tooManyRequests(headers));
    return { ...(await answerSlowly(request, clock, 0.2)), headers };
  };
}
