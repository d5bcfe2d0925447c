import { inflateSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { LabelSample, TrainedModel } from "../../src/learn/index.js";
import { example, fitted, orders } from "./records.js";

const setsOf = (examples) => [
  { name: "fault", shape: "class", examples },
  { name: "part", shape: "text", examples: examples.map((own) => ({ ...own, value: own.part })) },
  { name: "isLeak", shape: "class", examples: examples.map((own) => ({ ...own, value: own.value === "Leak" })) },
  {
    name: "size",
    shape: "other",
    examples: examples.map((own) => ({ ...own, value: { name: own.part, mm: [1, 2] } })),
  },
];
const sets = setsOf(orders(30));

function behaviourOf(trained) {
  const texts = [...orders(3), ...orders(5, 2)].map(({ text }) => text);
  return [...trained.properties.values()].map((property) => ({
    heldOut: property
      .heldOut()
      .map(({ learner, ...own }) => ({ ...own, score: learner?.score, right: learner?.right })),
    answers: texts.map((text) => [property.answer(text), property.reasons(text, "Leak"), property.nearest(text, 2)]),
  }));
}

describe("fitting", () => {
  const trained = fitted(sets);

  it("does not depend on the order of the examples", () => {
    expect(behaviourOf(fitted(setsOf(orders(30).reverse())))).toEqual(behaviourOf(trained));
  });

  it("gives the same answers after saving and loading", () => {
    expect(behaviourOf(TrainedModel.load(trained.save()))).toEqual(behaviourOf(trained));
  });

  it("saves no word of a text, even where the tagger's held-out answer was one", () => {
    const examples = orders(30).map((own, row) => ({ ...own, value: row % 3 ? own.part : own.text.split(" ").at(-1) }));
    const sets = [
      {
        name: "part",
        shape: "text",
        examples: examples.map((own, row) => ({ ...own, value: row ? own.value : null })),
      },
    ];
    const labels = JSON.stringify(sets[0].examples.map(({ value }) => value));
    const saved = inflateSync(fitted(sets).save()).toString("latin1");
    const words = new Set(examples.flatMap(({ text }) => text.match(/[a-z]{6,}|\d{5}/g)));
    expect([...words].filter((word) => !labels.includes(word) && saved.includes(word))).toEqual([]);
  });

  it("can leave out the features that only one text has", () => {
    const examples = [
      ...orders(30),
      { ...example("secret", "The pump xylophone quagmire is leaking oil", "Leak"), part: "pump" },
    ];
    const knows = (minTexts) => {
      const { properties } = fitted(setsOf(examples), { minTexts });
      return [
        properties.get("fault").nearest("xylophone quagmire", 1).length > 0,
        properties.get("fault").learner.answer("xylophone quagmire").score > 0,
        properties.get("part").answer("xylophone").score > 0,
      ];
    };
    expect([knows(1), knows(2)]).toEqual([
      [true, true, true],
      [false, false, false],
    ]);
  });

  it("does not load bytes that are cut short or damaged", () => {
    const bytes = trained.save();
    const damaged = bytes.map((byte, at) => (at === 500 ? byte ^ 1 : byte));
    for (const bad of [bytes.subarray(0, -1), damaged, new Uint8Array()])
      expect(TrainedModel.load(bad)).toBeUndefined();
  });
});

describe("choosing labels", () => {
  const cap = { labels: 200, characters: 100_000 };
  const stream = Array.from({ length: 5000 }, (_, row) => ({
    ...example(row, `text ${row}`, row < 3 ? "rare" : `class ${row % 2}`, row !== 10),
    recency: row,
  }));
  const sampleOf = (examples, sample = new LabelSample(cap)) => {
    for (const own of examples) sample.add(own);
    return sample;
  };

  it("keeps every label under the cap, and the latest for an id", () => {
    const chosen = sampleOf([...stream.slice(20, 219), { ...stream[20], value: "changed" }]).chosen();
    expect(chosen.filter(({ measures }) => measures)).toHaveLength(199);
    expect(chosen.find(({ id }) => id === "20").value).toBe("changed");
  });

  it("keeps rare classes, corrections and recent labels, but measures by a random half", () => {
    const chosen = sampleOf(stream).chosen();
    expect(chosen).toHaveLength(200);
    expect(chosen.map(({ id }) => id)).toEqual(expect.arrayContaining(["0", "1", "2", "10", "4999", "4970"]));
    const measuring = chosen.filter(({ measures }) => measures);
    expect(measuring).toHaveLength(100);
    expect(Math.abs(measuring.filter(({ id }) => Number(id) < 2500).length - 50)).toBeLessThan(15);
  });

  it("draws the same random half when it is saved and resumed", () => {
    const state = JSON.parse(JSON.stringify(sampleOf(stream.slice(0, 2000)).state()));
    const measuring = (sample) => sample.chosen().flatMap(({ id, measures }) => (measures ? id : []));
    expect(measuring(sampleOf(stream.slice(2000), new LabelSample(cap, state))).sort()).toEqual(
      measuring(sampleOf(stream)).sort(),
    );
  });

  it("keeps fewer of long texts", () => {
    expect(sampleOf(stream.map((own) => ({ ...own, text: "x".repeat(1000) }))).chosen()).toHaveLength(100);
  });
});
