import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseReply } from "../../src/extract/reply/parse.js";
import { ask, field, said } from "../support/asking.js";

const fields = [field("tag", "text"), field("count", "int32")];
const answer = '{"records":[{"id":"r1","values":{"tag":"P-1","count":2}}]}';
const draft = answer.replace("P-1", "draft");
const read = async (reply, overrides) => (await ask(["text"], fields, () => said(reply), overrides)).results[0];

describe("an answer is read", () => {
  test.each([
    ["bare", answer],
    ["fenced", `\`\`\`json\n${answer}\n\`\`\``],
    ["between prose", `Here's the result [1] for {record}:\n${answer}\nIt's done.`],
    ["after reasoning", `<think>${draft} or {"</think>\n\n\`\`\`json\n${answer}\n\`\`\``],
    ["after reasoning that has no opening tag", `Perhaps ${draft}.</think>${answer}`],
    ["after such reasoning with a broken draft", `Perhaps {"tag": "\n</think>\n${answer}`],
    ["without quotes", "{records:[{id:r1,values:{tag:'P-1',count:2,}}]}"],
    ["with comments", '{"records":[{"id":"r1", // it\'s the } only one\n"values":{"tag":"P-1","count":2}}]}'],
    ["with curly quotes", "{“tag”: “P-1”, “count”: 2}"],
    ["as a bare list", '[{"id":"R1","values":{"tag":"P-1","count":2}}]'],
    ["under another key", '{"rows":[{"id":"r1","tag":"P-1","count":2}]}'],
    ["keyed by id", '{"r1":{"tag":"P-1","count":2}}'],
    ["as a flat object", '{"Tag":"P-1","count":2,"remark":"x"}'],
    ["given twice alike", `${answer}\n${answer}`],
  ])("%s", async (_, reply) => {
    expect(await read(reply)).toEqual({ tag: { value: "P-1" }, count: { value: 2 } });
  });

  test("with an inch mark that is not escaped", async () => {
    expect((await read('{"tag": "16" pipe", "count": 2}')).tag).toEqual({ value: '16" pipe' });
  });
});

describe("an answer is a fault, and never a row of nulls", () => {
  test.each([
    ["prose", "The tag is P-1.", "bad_answer"],
    ["nothing", " ", "bad_answer"],
    ["null", "null", "bad_answer"],
    ["an empty object", "{}", "bad_answer"],
    ["no records", '{"records":[]}', "bad_answer"],
    ["a record without values", '{"records":[{"id":"r1"}]}', "bad_answer"],
    ["a record with empty values", '{"records":[{"id":"r1","values":{}}]}', "bad_answer"],
    ["other properties only", '{"records":[{"id":"r1","values":{"error":"no"}}]}', "bad_answer"],
    ["another record's id", answer.replace("r1", "r2"), "bad_answer"],
    ["two different answers", `${draft}\n${answer}`, "bad_answer"],
    ["a number with a bare comma", '{"tag":"P-1","count":1,500}', "bad_answer"],
    ["a sign without digits", '{"tag":"P-1","count": -}', "bad_answer"],
    ["an exponent without digits", '{"tag":2E,"count":2}', "bad_answer"],
    ["a space in a list's number", '{"tag":"P-1","count":[1 500]}', "bad_answer"],
    ["an ellipsis", '{"tag":"P-1", ...}', "bad_answer"],
    ["over a million characters", answer + " ".repeat(1_000_000), "bad_answer"],
    ["deep nesting", `{"tag":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, "bad_answer"],
    ["cut inside a number", answer.slice(0, -4), "truncated"],
    ["cut after text that poses as an answer", `{"tag":"</think>{tag:'x',count:1}`, "truncated"],
    ["reasoning that never ends", `<think>${draft}`, "truncated"],
  ])("%s", async (_, reply, cause) => {
    const fault = { cause, message: expect.any(String) };
    expect(await read(reply)).toEqual({ tag: { fault }, count: { fault } });
  });
});

describe("a property that the answer leaves out", () => {
  test("is an implied null in a well-formed record", async () => {
    const implied = { value: null, isImplied: true };
    expect((await read('{"records":[{"id":"r1","values":{"tag":"P-1"}}]}')).count).toEqual(implied);
    expect((await read("{}", { template: "{text}" })).count).toEqual(implied);
  });

  test("is asked for again when the record has no property at all", async () => {
    const model = (_, count) => said(count === 1 ? '{"records":[{"id":"r1","values":{}}]}' : answer);
    expect((await ask(["text"], fields, model)).results[0]).toEqual({ tag: { value: "P-1" }, count: { value: 2 } });
  });

  test("is a fault when the record seems to hold it under a garbled name", async () => {
    const result = await read('{"records":[{"id":"r1","values":{"tag":"P-1","counts":2}}]}');
    expect(result).toMatchObject({ tag: { value: "P-1" }, count: { fault: { cause: "bad_answer" } } });
  });
});

test.each(["__proto__", "constructor", "id", "values", "records", "evidence"])(
  "a property may be named %s",
  async (name) => {
    const named = [field(name, "text"), field("toString", "text")];
    const flat = `{"${name}":"x"}`;
    const expected = [
      [name, { value: "x" }],
      ["toString", { value: null, isImplied: true }],
    ];
    const wrapped = await ask(["x"], named, () => said(`{"records":[{"id":"r1","values":${flat}}]}`));
    const templated = await ask(["x"], named, () => said(flat), { template: "{text}" });
    expect(Object.entries(wrapped.results[0])).toEqual(expected);
    expect(Object.entries(templated.results[0])).toEqual(expected);
    expect(Object.keys(templated.requests[0].schema.properties)).toEqual([name, "toString"]);
  },
);

describe("for any document", () => {
  const seeded = { seed: 11, numRuns: 150, endOnFailure: true };
  const awkward = fc.string({ unit: fc.constantFrom(..."{}[]\",:\\'/ a\n“", "</think>", "<think>", "```") });
  const documents = fc
    .array(fc.record({ id: awkward, values: fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({ maxDepth: 3 }))) }))
    .chain((records) => fc.constantFrom(0, 2).map((indent) => JSON.stringify({ records }, null, indent)));
  const wrappings = fc.constantFrom(
    ["", ""],
    ["```json\n", "\n```"],
    ["Sure: ", " Done."],
    [`<think>${draft}</think>\n`, ""],
  );

  test("wrapping it changes nothing", () => {
    fc.assert(
      fc.property(documents, wrappings, (json, [before, after]) => {
        expect(parseReply(before + json + after)).toHaveProperty("documents", [JSON.parse(json)]);
      }),
      seeded,
    );
  });

  test("no proper prefix of it is accepted", () => {
    fc.assert(
      fc.property(documents, wrappings, fc.nat(), (json, [before], cut) => {
        expect(parseReply(before + json.slice(0, cut % json.length))).toHaveProperty("fault");
      }),
      { ...seeded, numRuns: 500 },
    );
  });

  test("any reply at all gives each field a value or a fault", async () => {
    await fc.assert(
      fc.asyncProperty(fc.oneof(awkward, fc.json(), documents), async (reply) => {
        expect(Object.keys(await read(reply, { evidence: "record" }))).toEqual(["tag", "count"]);
      }),
      seeded,
    );
  });
});
