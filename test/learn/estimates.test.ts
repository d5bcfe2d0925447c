import { describe, expect, it } from "vitest";
import { learnedBy } from "../../src/extract/values/source.js";
import { predictionsFor } from "../../src/learn/estimates/terms.js";
import { estimateTotals } from "../../src/learn/estimates/totals.js";
import { seededRandom } from "../support/virtual-clock.js";
import { drawnAudit } from "./audit-draw.js";
import { example, learn, mean, orders } from "./records.js";

const times = (count, term) => Array.from({ length: count }, () => ({ amount: 1, ...term }));
const checked = (value, predicted, weight = 4, sample = "1") => ({
  ...{ part: "coded", values: [value], predicted: [predicted] },
  check: { sample, weight },
});
const byValue = (terms, measure = "count") =>
  Object.fromEntries(estimateTotals(terms, measure).values.map((one) => [one.value, one]));

describe("the estimate", () => {
  const TERMS = [
    ...times(10, checked("a", "a")),
    ...times(5, checked("b", "a")),
    ...times(5, checked("b", "b")),
    ...times(60, { part: "written", values: ["a"] }),
    ...times(20, { part: "held", values: ["b"] }),
  ];

  it("is people's amounts, the predicted ones, and each check's error times the records that it stands for", () => {
    expect(byValue(TERMS)).toMatchObject({
      a: { coded: 10, written: 60, held: 0, estimate: expect.closeTo(10 + 60 - 5 * 4) },
      b: { coded: 10, written: 0, held: 20, estimate: expect.closeTo(10 + 20 + 5 * 4) },
    });
  });

  it("is exact for a selection that is all coded, and absent for one with too few checks", () => {
    expect(byValue(TERMS.slice(0, 20)).b).toMatchObject({ estimate: 10, low: 10, high: 10 });
    expect(byValue(TERMS.slice(11)).b).toEqual({
      value: "b",
      coded: 9,
      written: 0,
      held: 20,
      estimate: null,
      low: null,
      high: null,
    });
  });

  it("has an interval though no error was seen, which is wider where one answer covers many records", () => {
    const width = (group) => {
      const { a } = byValue([
        ...times(100, checked("a", "a")),
        ...times(400, { part: "written", values: ["a"], group }),
      ]);
      return a.high - a.low;
    };
    expect(width(undefined)).toBeGreaterThan(10);
    expect(width(1)).toBeGreaterThan(4 * width(undefined));
  });

  it("never goes below what people coded, and still adds up", () => {
    const { a, b } = byValue([...times(10, checked("b", "a")), ...times(40, { part: "held", values: ["b"] })]);
    expect([a.estimate, a.low, b.estimate, b.high]).toEqual([0, 0, 50, 50]);
  });

  it("counts each item of a list, and shares its cost", () => {
    const both = { amount: 6, part: "coded", values: ["a", "b"], predicted: ["a"], check: { sample: "", weight: 1 } };
    const terms = [...times(10, both), ...times(10, { amount: 6, part: "written", values: ["a"] })];
    expect(byValue(terms, "sum")).toMatchObject({
      a: { estimate: expect.closeTo(60) },
      b: { estimate: expect.closeTo(60) },
    });
    expect(byValue(terms.map((term) => ({ ...term, amount: 1 }))).b.estimate).toBeCloseTo(20);
  });

  it("weighs an audit that has just begun by its size, though each of its checks stands for many", () => {
    const terms = [...times(99, checked("a", "a", 10, "1")), ...times(1, checked("b", "a", 1000, "2"))];
    expect(byValue([...terms, ...times(1000, { part: "written", values: ["a"] })]).b.estimate).toBeCloseTo(1 + 10);
  });
});

describe("over seeded draws", () => {
  const CLASSES = ["a", "a", "a", "b", "b", "c", "d", "e"];

  /** A predictor that is 70% right and errs towards "a", with costs as heavy-tailed as work orders'. */
  function population(seed) {
    const random = seededRandom(seed);
    return Array.from({ length: 1500 }, (_, row) => {
      const truth = CLASSES[Math.floor(random() * CLASSES.length)];
      const guess = random() < 0.7 ? truth : CLASSES[Math.floor(random() ** 2 * CLASSES.length)];
      return { id: String(row), truth, guess, amount: (random() + 0.0005) ** -1.4 };
    });
  }

  function audited(seed, isByCost) {
    const records = population(seed);
    const chances = drawnAudit(isByCost ? records : records.map(({ id }) => ({ id })), 200, "audit");
    const terms = records.map(({ id, truth, guess, amount }) => ({
      amount,
      ...(chances.has(id) ? checked(truth, guess, 1 / chances.get(id) - 1) : { part: "written", values: [guess] }),
    }));
    const truths = byValue(records.map(({ truth, amount }) => ({ amount, part: "coded", values: [truth] })));
    const { total, values } = estimateTotals(terms, "sum");
    return values.map(({ value, estimate, low, high }) => {
      const truth = truths[value].coded;
      return { error: Math.abs(estimate - truth) / total, holds: low <= truth && truth <= high };
    });
  }

  it("the intervals hold, and an audit by cost has under a quarter of the error of an even one", () => {
    const [byCost, evenly] = [true, false].map((by) => [...Array(40).keys()].flatMap((seed) => audited(seed + 1, by)));
    for (const draws of [byCost, evenly]) expect(mean(draws.map(({ holds }) => holds))).toBeGreaterThanOrEqual(0.93);
    expect(mean(byCost.map(({ error }) => error))).toBeLessThan(mean(evenly.map(({ error }) => error)) / 4);
  });
});

describe("the checks", () => {
  const coded = [...orders(60), example("odd", "The pump is leaking oil in the workshop today", "Heat")];
  const people = coded.map(({ text, value }) => ({ text, value, source: "person" }));
  const evidence = (examples, rest) => ({
    learner: learn("class", examples),
    chances: new Map(),
    looksDifferent: false,
    ...rest,
  });
  const decided = ({ id, text, value }, audit) => ({
    ...{ text, value, source: "person" },
    decision: { id, audit, time: "1", answer: { model: "learned/classifier", value } },
  });

  it("are the coded records, each predicted by a learner that did not see it, unless the others look different", () => {
    const { basis, predictions } = predictionsFor(people, evidence(coded));
    expect([basis, predictions.at(-1)]).toMatchObject(["coded", { predicted: "Leak", check: { weight: 1 } }]);
    expect(predictionsFor(people, evidence(coded, { looksDifferent: true }))).toBeUndefined();
  });

  it("are an audit's if there is one, though its decisions have trained the learner since", () => {
    const drawn = coded.slice(40);
    const examples = [...coded.slice(0, 40), ...drawn.map((one) => ({ ...one, measures: false }))];
    const chances = new Map(drawn.map(({ id }) => [id, 0.25]));
    const records = [...people.slice(0, 40), ...drawn.map((one) => decided(one, "1"))];
    const { basis, predictions } = predictionsFor(records, evidence(examples, { chances }));
    expect([basis, predictions.filter(({ check }) => check).length]).toEqual(["audit", 21]);
    expect(predictions.at(-1)).toMatchObject({ predicted: "Leak", check: { weight: 3 } });
  });

  it("get the same predictions from the latest learner's stored answers, without asking it again", () => {
    const facts = evidence(coded);
    const later = [...orders(50, 2), coded[0], coded[0]].map(({ text }) => ({ text, value: null }));
    const stored = later.map((one) => {
      const { value, source } = facts.learner.answer(one.text);
      return { ...one, latest: { value, by: learnedBy(source) } };
    });
    const found = predictionsFor([...people, ...stored], { ...facts, answer: () => expect.unreachable() });
    expect(found).toEqual(predictionsFor([...people, ...later], facts));
  });

  it("do not stand for records that people have reviewed since", () => {
    const later = orders(200, 2).map((one) => (one.value === "Leak" ? decided(one) : { text: one.text, value: null }));
    const checks = predictionsFor([...people, ...later], evidence(coded)).predictions.slice(0, 60);
    const weights = (value) => checks.filter(({ predicted }) => predicted === value).map(({ check }) => check.weight);
    expect(mean(weights("Leak"))).toBeLessThan(0.2);
    expect(mean(weights("Heat"))).toBe(1);
  });
});
