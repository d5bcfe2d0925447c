import { getEventListeners } from "node:events";
import { describe, expect, it } from "vitest";
import { ExtractorError, Stopped } from "../../src/base/errors.js";
import { DoubtfulQuota, ModelError } from "../../src/models/model.js";
import { ANSWER, answerSlowly, isProbe, refuse, rig, textIn, tooManyRequests } from "./rig.js";

const texts = (count) => Array.from({ length: count }, (_, index) => `text ${index}`);
const never = () => new Promise(() => {});
const failure = (kind, extra) => new ModelError(kind, `A ${kind} failure.`, extra);
const failingOn = (text, error) => (request, clock) =>
  textIn(request) === text ? refuse(clock, error) : answerSlowly(request, clock);

describe("a request's own fault", () => {
  it("is tried three times if transient, with growing waits, and blamed only after a probe passes", async () => {
    const { askAbout, sent } = rig(failingOn("bad", failure("transient")));
    expect(await askAbout(["bad"])).toMatchObject([{ kind: "transient" }]);
    expect(sent.map(({ request }) => isProbe(request))).toEqual([false, false, false, true]);
    expect(sent[1].atMs).toBeGreaterThanOrEqual(250);
    expect(sent[2].atMs - sent[1].atMs).toBeGreaterThanOrEqual(500);
  });

  it("is forgotten when a retry succeeds", async () => {
    const { askAbout, sent } = rig((_, clock) => (sent.length < 3 ? refuse(clock, failure("transient")) : ANSWER));
    expect(await askAbout(["a"])).toEqual([ANSWER]);
  });

  it.each(["too_long", "content_filter"])("needs neither retry nor probe if %s", async (kind) => {
    const { askAbout, sent } = rig(failingOn("bad", failure(kind)));
    expect(await askAbout(["bad"])).toMatchObject([{ kind }]);
    expect(sent).toHaveLength(1);
  });

  it("shares one probe among concurrent failures", async () => {
    const { askAbout, sent } = rig((request, clock) =>
      isProbe(request) ? answerSlowly(request, clock) : refuse(clock, failure("rejected")),
    );
    expect(await askAbout(texts(8))).toMatchObject(Array(8).fill({ kind: "rejected" }));
    expect(sent).toHaveLength(9);
  });

  it("is a time-out that is not retried, and needs no probe once a later request was answered", async () => {
    const { askAbout, sent } = rig(
      (request, clock) => (textIn(request) === "slow" ? never() : answerSlowly(request, clock)),
      {
        processing: { modelTimeoutSeconds: 5 },
      },
    );
    expect(await askAbout(["slow", "quick"])).toMatchObject([{ kind: "timeout" }, ANSWER]);
    expect(sent).toHaveLength(2);
  });

  it("is never the time spent in the queue or in starting the model", async () => {
    const model = { prepare: () => clock.sleep(10_000) };
    const { askAbout, clock } = rig(answerSlowly, { model, processing: { concurrency: 1, modelTimeoutSeconds: 2 } });
    expect(await askAbout(texts(5))).toEqual(Array(5).fill(ANSWER));
  });

  it("keeps the words of an unforeseen error out of the message", async () => {
    const [error] = await rig(failingOn("secret", new TypeError("cannot read secret"))).askAbout(["secret"]);
    expect(error).toMatchObject({ kind: "rejected", message: expect.not.stringContaining("secret") });
  });
});

describe("an outage", () => {
  it.each([
    ["fatal", false],
    ["rejected", false],
    ["transient", true],
  ])("of %s errors blames no request, and spares the queue", async (kind, retryable) => {
    const { askAbout, sent } = rig((_, clock) => refuse(clock, failure(kind)));
    const outcomes = new Set(await askAbout(texts(500)));
    expect([...outcomes]).toEqual([expect.any(ExtractorError)]);
    expect([...outcomes][0].retryable).toBe(retryable);
    expect(sent.length).toBeLessThan(100);
  });

  it("is not hidden by an answer that was already on its way", async () => {
    const { askAbout } = rig(
      (request, clock) => (textIn(request) === "early" ? answerSlowly(request, clock) : never()),
      {
        processing: { modelTimeoutSeconds: 5 },
      },
    );
    expect(await askAbout(["early", "late"])).toEqual([ANSWER, expect.any(ExtractorError)]);
  });

  it("lets the requests in flight finish", async () => {
    const { askAbout, sent } = rig(failingOn("text 3", failure("fatal")));
    const outcomes = await askAbout(texts(20));
    expect(outcomes.filter((outcome) => outcome === ANSWER)).toHaveLength(15);
    expect(sent).toHaveLength(16);
  });

  it("follows a failed start, which is tried once", async () => {
    let starts = 0;
    const prepare = async () => {
      starts += 1;
      throw new Error("no space left");
    };
    const { askAbout, sent } = rig(answerSlowly, { model: { prepare } });
    for (const error of await askAbout(texts(3))) expect(error.message).toMatch(/Could not start.*no space left/);
    expect([starts, sent.length]).toEqual([1, 0]);
  });

  it("is what a quota error becomes when its brief waits do not help", async () => {
    const quota = new DoubtfulQuota("The quota is spent.", { headers: { "retry-after": "1" } });
    const brief = rig((_, clock) => (brief.elapsedMs() < 1500 ? refuse(clock, quota) : ANSWER));
    expect(await brief.askAbout(["a"])).toEqual([ANSWER]);
    const lasting = rig((_, clock) => refuse(clock, quota));
    expect(await lasting.askAbout(["a"])).toMatchObject([{ message: "The quota is spent.", retryable: false }]);
  });

  it("fails the self-test's probe, with the provider's words", async () => {
    const working = rig(() => ({ text: "Hello", finish: "length" }));
    await working.clock.run(working.gateway.probe());
    expect(working.sent).toHaveLength(1);
    const broken = rig((_, clock) => refuse(clock, failure("rejected", { detail: "No model is loaded" })));
    await expect(broken.clock.run(broken.gateway.probe())).rejects.toThrow(/trivial request.*No model is loaded/);
  });
});

describe("the time budget", () => {
  it.each(["90", "900"])("ends at once, with a warning, on a Retry-After of %s s with 60 left", async (wait) => {
    const { askAbout, elapsedMs, gateway, log, sent } = rig((_, clock) =>
      refuse(clock, tooManyRequests({ "retry-after": wait })),
    );
    for (const outcome of await askAbout(texts(50))) expect(outcome).toMatchObject({ reason: "time_budget" });
    expect(elapsedMs()).toBeLessThan(1000);
    expect([sent.length, gateway.usage.modelCalls]).toEqual([16, 0]);
    expect([...log.warnings]).toEqual([expect.stringContaining("throttled every request")]);
  });

  it("outlasts any number of 429s without blaming the request", async () => {
    const { askAbout, sent, log } = rig((_, clock) => (sent.length <= 12 ? refuse(clock, tooManyRequests()) : ANSWER));
    expect(await askAbout(["a"])).toEqual([ANSWER]);
    expect(log.warnings.size).toBe(0);
  });

  it("cuts a model that ignores its signal, and counts the request as paid", async () => {
    const { askAbout, gateway, signal } = rig(never);
    expect(new Set(await askAbout(texts(40)))).toEqual(new Set([signal.reason]));
    expect(gateway.usage).toMatchObject({ modelCalls: 16, estimated: true });
  });
});

describe("closing", () => {
  it("rejects queued, sleeping and future requests at once, and lets those in flight finish", async () => {
    const world = rig(failingOn("text 0", failure("transient")));
    const reason = new Stopped("busy", "Giving way");
    const settledAt = [];
    const outcomes = texts(50).map((text) => world.outcomeOf(text).finally(() => settledAt.push(world.elapsedMs())));
    await world.clock.run(world.clock.sleep(100));
    expect(world.gateway.waiting).toBe(33);
    world.gateway.close(reason);
    const settled = await world.clock.run(Promise.all(outcomes));
    expect(settled.filter((outcome) => outcome === reason)).toHaveLength(34);
    expect(settled.filter((outcome) => outcome === ANSWER)).toHaveLength(16);
    expect(settledAt.filter((atMs) => atMs === 100)).toHaveLength(34);
    expect(await world.askAbout(["later"])).toEqual([reason]);
  });

  it("leaves no listener on the deadline", async () => {
    const { askAbout, gateway, signal } = rig(failingOn("text 5", failure("transient")));
    await askAbout(texts(100));
    gateway.close(new Error("Done"));
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });
});

describe("a model that reasons", () => {
  const cut = { text: "", finish: "length", cutWhileReasoning: true, usage: ANSWER.usage };
  const limitsIn = (sent) => sent.map(({ request }) => request.maxOutputTokens);

  it("gets room to answer, from then on, and each try is counted", async () => {
    const { askAbout, gateway, sent } = rig(({ maxOutputTokens }) => (maxOutputTokens < 2000 ? cut : ANSWER));
    expect([...(await askAbout(["a"])), ...(await askAbout(["b"]))]).toEqual([ANSWER, ANSWER]);
    expect(limitsIn(sent)).toEqual([200, 4296, 4296]);
    expect(gateway.usage.modelCalls).toBe(3);
  });

  it("gets bounded room", async () => {
    const { askAbout, sent } = rig(() => cut);
    expect([...(await askAbout(["a"])), ...(await askAbout(["b"]))]).toEqual([cut, cut]);
    expect(limitsIn(sent)).toEqual([200, 4296, 16_584, 16_584]);
  });

  it("keeps its limit if it allows no higher one", async () => {
    const { askAbout, sent } = rig(({ maxOutputTokens }, clock) =>
      maxOutputTokens > 2000 ? refuse(clock, failure("too_long")) : cut,
    );
    expect([...(await askAbout(["a"])), ...(await askAbout(["b"]))]).toEqual([cut, cut]);
    expect(sent[2].request.maxOutputTokens).toBe(200);
  });
});

describe("spending", () => {
  it.each([
    { key: "maxModelCallsPerRun", cap: 45, calls: 45 },
    { key: "maxModelCallsPerRun", cap: 0, calls: 0 },
    { key: "maxModelCallsPerMonth", cap: 1000, calls: 10, month: { modelCalls: 990 } },
    { key: "maxTokensPerRun", cap: 5000, calls: 50 },
    { key: "maxTokensPerRun", cap: 5050, calls: 51 },
    { key: "maxTokensPerMonth", cap: 9000, calls: 20, month: { tokens: 7000 } },
    { key: "maxTokensPerMonth", cap: 9000, calls: 0, month: { tokens: 9500 } },
  ])("stops after $calls calls under $key: $cap", async ({ key, cap, calls, month }) => {
    const { backfill, gateway, sent } = rig(answerSlowly, { spending: { [key]: cap }, month });
    for (const end of (await backfill()).ends) {
      expect(end).toMatchObject({ reason: "spend_budget", message: expect.stringContaining(`spending.${key}`) });
    }
    expect(sent).toHaveLength(calls);
    expect(gateway.stopCause).toMatchObject({ reason: "spend_budget" });
    expect(gateway.usage).toEqual({
      cachedInputTokens: 0,
      cost: null,
      modelCalls: calls,
      inputTokens: calls * 80,
      outputTokens: calls * 20,
      estimated: false,
    });
  });

  it("passes a cap on tokens by at most one request where the provider counts more than was estimated", async () => {
    const reply = { ...ANSWER, usage: { inputTokens: 700, outputTokens: 100 } };
    const { backfill, sent } = rig((_, clock) => clock.sleep(1000).then(() => reply), {
      spending: { maxTokensPerRun: 30_000 },
    });
    await backfill();
    expect(sent).toHaveLength(38);
  });

  it("counts retries and probes against a cap on calls, and not throttled requests", async () => {
    const errors = [tooManyRequests(), failure("transient")];
    const { backfill, sent } = rig(
      (request, clock) => {
        const error = errors[Math.floor(clock.random() * 5)];
        return error ? refuse(clock, error) : answerSlowly(request, clock);
      },
      { spending: { maxModelCallsPerRun: 60 } },
    );
    await backfill();
    expect(sent.length).toBeGreaterThan(60);
    expect(sent.filter(({ error }) => error?.kind !== "throttled")).toHaveLength(60);
  });

  it("marks usage as an estimate where the provider gives none", async () => {
    const { askAbout, gateway } = rig(() => ({ text: "x".repeat(40), finish: "stop" }));
    await askAbout(["y".repeat(400)]);
    expect(gateway.usage).toEqual({
      modelCalls: 1,
      inputTokens: 115,
      outputTokens: 10,
      estimated: true,
      cachedInputTokens: 0,
      cost: null,
    });
  });
});
