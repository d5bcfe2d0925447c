import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Stopped } from "../../src/base/errors.js";
import { splitRecord, textLength } from "../../src/extract/prompt/parts.js";
import { ModelError } from "../../src/models/model.js";
import { ask, field, reading, recordsIn, said, start } from "../support/asking.js";

const tag = [field("tag", "text")];
const echo = reading((text) => ({ tag: text }));
const letters = [..."abcdefgh"];
const sizes = (requests) => requests.map(({ recordCount }) => recordCount);
const stop = new Stopped("time_budget", "Out of time.");

describe("a pack", () => {
  test.each([
    ["timeout", "model_timeout", [8, 1, 1, 1, 1, 1, 1, 1, 1]],
    ["transient", "model_error", [8, 1, 1, 1, 1, 1, 1, 1, 1]],
    ["rejected", "model_error", [8, 1, 1, 1, 1, 1, 1, 1, 1]],
    ["too_long", "too_long", [8, 4, 4, 2, 2, 1, 1]],
    ["content_filter", "content_filter", [8, 4, 4, 2, 2, 1, 1]],
  ])("loses only the record that causes a %s error", async (kind, cause, expectedSizes) => {
    const { results, requests } = await ask(letters, tag, (request) => {
      if (recordsIn(request).some(({ text }) => text === "c")) throw new ModelError(kind, "No.");
      return echo(request);
    });
    expect(results.map(({ tag }) => tag.value ?? tag.fault.cause)).toEqual(letters.with(2, cause));
    expect(sizes(requests)).toEqual(expectedSizes);
  });

  test("costs a bounded number of requests when no answer can be read", async () => {
    const { requests } = await ask(letters, tag, () => said("No."));
    expect(sizes(requests)).toEqual([8, 4, 4, ...Array(16).fill(1)]);
  });

  test("never puts a value on another record, however the answer is shuffled, thinned or doubled", async () => {
    const picks = fc.array(fc.array(fc.tuple(fc.nat(9), fc.boolean())));
    await fc.assert(
      fc.asyncProperty(picks, async (scripts) => {
        const { results } = await ask(letters, tag, (request, count) => {
          const records = recordsIn(request);
          const script = scripts[count - 1];
          if (!script || records.length === 1) return echo(request);
          const entries = script.flatMap(([index, isDoubled]) => {
            const entry = { id: `r${index + 1}`, values: { tag: records[index]?.text ?? "stray" } };
            return isDoubled ? [entry, { ...entry, values: { tag: "rival" } }] : [entry];
          });
          return said({ records: entries });
        });
        expect(results.map(({ tag }) => tag.value)).toEqual(letters);
      }),
      { seed: 14, numRuns: 200 },
    );
  });

  test("hands over a record without waiting for its neighbour's second question", async () => {
    const first = said({ records: [{ id: "r2", values: { tag: "b" } }] });
    const { promises } = start(["a", "b"], tag, (_, count) => (count === 1 ? first : new Promise(() => {})));
    expect(await promises[1]).toEqual({ tag: { value: "b" } });
  });
});

describe("a rejected value", () => {
  const fields = [...tag, field("count", "int32")];
  const wrong = reading(() => ({ tag: "P-1", count: 3.7 }));

  test("is asked about once more, by itself and with its fault", async () => {
    const right = reading(() => ({ tag: "changed", count: 4 }));
    const { results, requests } = await ask(["a"], fields, (request, count) => (count === 1 ? wrong : right)(request));
    expect(results).toEqual([{ tag: { value: "P-1" }, count: { value: 4 } }]);
    expect(requests[1].messages.at(-1).content).toContain("count: 3.7 is not a whole number");
    expect(requests[1].schema.properties.records.items.properties.values.required).toEqual(["count"]);
  });

  test("costs only itself when it is rejected again", async () => {
    const { results, requests } = await ask(["a"], fields, wrong);
    expect(results).toMatchObject([{ tag: { value: "P-1" }, count: { fault: { cause: "invalid_value" } } }]);
    expect(requests).toHaveLength(2);
  });

  test("stays rejected when the call stops first, and a record with nothing settled rejects", async () => {
    const { promises, requests } = start(["a", "b"], fields, (_, count) => {
      if (count > 1) throw stop;
      return said({ records: [{ id: "r1", values: { tag: "P-1", count: 3.7 } }] });
    });
    expect(await promises[0]).toEqual({
      tag: { value: "P-1" },
      count: { fault: { cause: "invalid_value", message: "3.7 is not a whole number." } },
    });
    await expect(promises[1]).rejects.toBe(stop);
    expect(requests).toHaveLength(3);
  });
});

describe("a long text", () => {
  const filler = (length) => "Nothing to report here. ".repeat(length / 24);
  const text = `P-1 mode=leak note=first ${filler(60_000)} P-2 mode=noise fire ${filler(60_000)} P-1 P-3 mode=leak note=last`;
  const choices = [{ value: "leak" }, { value: "noise" }];
  const fields = [
    field("tags", { type: "text", list: true }),
    field("mode", "text", { choices }),
    field("note", "text"),
    field("fire", "boolean"),
  ];
  const reader = reading((part) => ({
    tags: part.match(/P-\d/g),
    mode: /mode=(\w+)/.exec(part)?.[1] ?? null,
    note: /note=(\w+)/.exec(part)?.[1] ?? null,
    fire: part.includes("fire"),
  }));
  const combined = {
    tags: { value: ["P-1", "P-2", "P-3"] },
    mode: { value: "leak" },
    note: { value: "first" },
    fire: { value: true },
  };

  test("is read in parts, and their answers are combined", async () => {
    const { results, requests } = await ask([text], fields, reader);
    expect(results).toEqual([combined]);
    expect(Math.max(...requests.map((request) => recordsIn(request)[0].text.length))).toBeLessThanOrEqual(16_000);
  });

  test("is split smaller when the model's window is", async () => {
    const { results } = await ask([text], fields, (request) => {
      if (request.messages.at(-1).content.length > 5000) throw new ModelError("too_long", "Too long.");
      return reader(request);
    });
    expect(results).toEqual([combined]);
  });

  test("is given up after a few requests when no part of it fits", async () => {
    const { results, requests } = await ask([filler(15_000)], fields, () => {
      throw new ModelError("too_long", "Too long.");
    });
    expect(results[0].tags.fault.cause).toBe("too_long");
    expect(requests.length).toBeLessThan(12);
  });

  test("has its evidence at the place in the whole text", async () => {
    const { results } = await ask([text], fields, reader, { evidence: "record" });
    expect(results[0].tags.evidence.map(({ start }) => start)).toEqual(
      ["P-1", "P-2", "P-3"].map((tag) => text.indexOf(tag)),
    );
  });

  test("gives no value where its parts are evenly divided", async () => {
    const { results } = await ask([`mode=leak ${filler(30_000)} mode=noise`], fields, reader);
    expect(results[0].mode.fault.message).toContain('disagree: "leak" and "noise"');
  });

  test("gives no value from some parts when another was not read", async () => {
    const failingWith = (error) => (request) => {
      if (recordsIn(request)[0].text.includes("P-3")) throw error;
      return reader(request);
    };
    const { results } = await ask([text], fields, failingWith(new ModelError("content_filter", "No.")));
    expect(results[0].tags.fault.cause).toBe("content_filter");
    await expect(ask([text], fields, failingWith(stop))).rejects.toBe(stop);
  });

  test("is covered by parts that fit, keep characters whole and repeat its title", () => {
    const separators = fc.array(fc.constantFrom("", " ", "\n", ". ", "😀"), { minLength: 100, maxLength: 600 });
    fc.assert(
      fc.property(separators, fc.integer({ min: 200, max: 900 }), (gaps, limit) => {
        const title = { name: "name", text: "Title" };
        const long = { name: "longText", text: gaps.map((gap, index) => `<${index}>${gap}`).join("") };
        const parts = splitRecord([title, long], limit);
        expect(
          parts.every((part) => textLength(part) <= limit && part[0] === title && part[1].text.isWellFormed()),
        ).toBe(true);
        expect(gaps.every((_, index) => parts.some((part) => part[1].text.includes(`<${index}>`)))).toBe(true);
      }),
      { seed: 8 },
    );
  });
});
