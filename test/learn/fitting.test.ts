import { describe, expect, it } from "vitest";
import { LabelSample, Teaching, TrainedModel, teach } from "../../src/learn/index.js";
import { example, orders } from "./records.js";

const lessonsOf = (examples) => [
  { name: "fault", shape: "class", examples },
  { name: "part", shape: "text", examples: examples.map((own) => ({ ...own, value: own.part })) },
  { name: "isLeak", shape: "class", examples: examples.map((own) => ({ ...own, value: own.value === "Leak" })) },
  {
    name: "size",
    shape: "other",
    examples: examples.map((own) => ({ ...own, value: { name: own.part, mm: [1, 2] } })),
  },
];
const lessons = lessonsOf(orders(30));

function behaviourOf(learned) {
  const texts = [...orders(3), ...orders(5, 2)].map(({ text }) => text);
  return [...learned.properties.values()].map((property) => ({
    heldOut: property.heldOut(),
    answers: texts.map((text) => [property.answer(text), property.reasons(text, "Leak"), property.nearest(text, 2)]),
  }));
}

describe("teaching", () => {
  const learned = teach(lessons);

  it("does not depend on the order of the examples", () => {
    expect(behaviourOf(teach(lessonsOf(orders(30).reverse())))).toEqual(behaviourOf(learned));
  });

  it("gives the same answers after saving and loading", () => {
    expect(behaviourOf(TrainedModel.load(learned.save()))).toEqual(behaviourOf(learned));
  });

  it("ends the same when each call is stopped after 25 steps", () => {
    let bytes = Teaching.start(lessons).save();
    for (let calls = 1; ; calls++) {
      expect(calls).toBeLessThan(100);
      expect(TrainedModel.load(bytes)).toBeUndefined();
      const teaching = Teaching.resume(bytes);
      const steps = teaching.steps();
      const end = Array.from({ length: 25 }, () => steps.next()).find(({ done }) => done);
      bytes = teaching.save();
      if (!end) continue;
      expect(calls).toBeGreaterThan(5);
      expect(behaviourOf(TrainedModel.load(bytes))).toEqual(behaviourOf(learned));
      return;
    }
  });

  it("does not load bytes that are cut short or damaged", () => {
    const bytes = learned.save();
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
