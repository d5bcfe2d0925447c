import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { merge } from "../../src/extract/merge/merge.js";
import { confirmed, recogniseWrite } from "../../src/extract/merge/transitions.js";

const stamp = { runId: "run", time: "2026-03-02T08:00:00.000Z" };
const words = fc.uniqueArray(fc.constantFrom(..."abcdef"), { maxLength: 4 });
const items = (value) => [value ?? []].flat();

/** A target, what we once wrote to it, and a new answer, under any policy. */
const situations = fc
  .record({
    list: fc.boolean(),
    mode: fc.constantFrom("add_new_only", "append", "overwrite"),
    protectManualEdits: fc.boolean(),
    isRefreshImplied: fc.boolean(),
    isRefresh: fc.boolean(),
    gone: words,
    present: words,
    ours: words,
    answered: words,
  })
  .map(({ list, mode, protectManualEdits, isRefreshImplied, isRefresh, gone, present, ours, answered }) => {
    const asValue = (all) => (list && all.length > 0 ? all : (all[0] ?? null));
    const own = items(asValue(ours)).map((value) => ({ value, text_hash: "old", model: "m" }));
    const current = asValue(present);
    const state = {
      status: "pending",
      answer: {
        value: asValue(answered),
        previous_value: current,
        text_hash: "new",
        model: "m",
        is_refresh: isRefresh,
      },
      target: { own, others: [], removed: gone.filter((item) => !items(current).includes(item)) },
    };
    const policy = { type: { type: "text", list }, mode, protectManualEdits, isRefreshImplied };
    return { policy, current, state, ours: items(asValue(ours)), next: merge(policy, current, state) };
  });

const holds = (check) => fc.assert(fc.property(situations, check), { seed: 20260302, numRuns: 1500 });

describe("merging an answer", () => {
  it("invents nothing and repeats nothing", () => {
    holds(({ current, state, next }) => {
      expect([...items(current), ...items(state.answer.value)]).toEqual(expect.arrayContaining(items(next)));
      expect(new Set(items(next)).size).toBe(items(next).length);
    });
  });

  it("keeps other people's items, in order, unless a plain overwrite is asked for", () => {
    holds(({ policy, current, state, ours, next }) => {
      fc.pre(
        policy.mode !== "overwrite" ||
          (state.answer.is_refresh && !policy.isRefreshImplied) ||
          policy.protectManualEdits,
      );
      const theirs = items(current).filter((item) => !ours.includes(item));
      expect(items(next).filter((item) => theirs.includes(item))).toEqual(theirs);
    });
  });

  it("never writes an item that a person removed", () => {
    holds(({ state, next }) => {
      expect(items(next).filter((item) => state.target.removed.includes(item))).toEqual([]);
    });
  });

  it("changes nothing for an empty answer, outside a refresh", () => {
    holds(({ policy, current, state }) => {
      expect(merge(policy, current, { ...state, answer: { ...state.answer, value: null, is_refresh: false } })).toEqual(
        current,
      );
    });
  });

  it("changes nothing the second time", () => {
    holds(({ policy, current, state, next }) => {
      expect(merge(policy, next, confirmed(policy, state, current, next, stamp))).toEqual(next);
    });
  });

  it("recognises its own write after a crash, and never one that did not land", () => {
    holds(({ policy, current, state, next }) => {
      const isChanged = String(items(current)) !== String(items(next));
      expect(recogniseWrite(policy, state, next, stamp)).toEqual(
        isChanged ? confirmed(policy, state, current, next, stamp) : undefined,
      );
      expect(recogniseWrite(policy, state, current, stamp)).toBeUndefined();
    });
  });
});
