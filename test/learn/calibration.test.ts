import { describe, expect, it } from "vitest";
import {
  accuracyOf,
  calibrate,
  decide,
  doubtfulLabels,
  needsModel,
  passes,
  questionsFor,
  tallyOf,
  thresholdFor,
  withAudits,
} from "../../src/learn/index.js";
import { AUDITORS, audit, source, thresholdAfter } from "../benchmark/audits.js";
import { seededRandom } from "../support/virtual-clock.js";
import { calibrated, example, FAULTS, heldOutOf, mean, orders } from "./records.js";

const rising = (score) => Math.min(0.98, 0.25 + 1.15 * score);
const SCORES = Array.from({ length: 80 }, (_, step) => (step + 0.5) / 80);
const scored = (score, value = "right") => ({ source: "classifier", value, score });
const isWritten = (calibration, answer, accuracy = 0.9) =>
  passes(thresholdFor(calibration, accuracy), decide(calibration, answer).confidence);

function modelChecks(heldOut, accuracy, random) {
  return questionsFor(heldOut).map(({ id }) => ({
    id,
    value: random() < accuracy ? "right" : "other",
    hasEvidence: true,
  }));
}

/** The outcomes that a record can have, each with its probability, so that true accuracies need no sampling. */
function outcomesOf(calibration, chanceAt, modelAccuracy) {
  const cases = (chance, wrong) => [
    ["right", chance],
    [wrong, 1 - chance],
  ];
  return SCORES.flatMap((score) =>
    cases(chanceAt(score), "wrong").flatMap(([learned, chance]) =>
      cases(modelAccuracy ?? 1, "other").map(([value, modelChance]) => ({
        ...decide(calibration, scored(score, learned), modelAccuracy && { value, hasEvidence: true }),
        chance: (chance * modelChance) / SCORES.length,
      })),
    ),
  );
}
const chanceOf = (outcomes) => outcomes.reduce((sum, { chance }) => sum + chance, 0);
const accuracyAmong = (outcomes) => chanceOf(outcomes.filter(({ value }) => value === "right")) / chanceOf(outcomes);

describe("the threshold", () => {
  const perfect = (count) =>
    calibrate(
      "class",
      heldOutOf(count, () => 1, seededRandom(1)),
    );

  it.each([
    [0.9, 29],
    [0.95, 59],
  ])("for %f opens at %i checks, and until then says how many are missing", (accuracy, checks) => {
    expect(thresholdFor(perfect(checks), accuracy).accuracy.lowerBound).toBeGreaterThanOrEqual(accuracy);
    expect(thresholdFor(perfect(checks - 5), accuracy)).toMatchObject({ confidence: null, checksNeeded: 5 });
    expect(thresholdFor(perfect(0), accuracy)).toMatchObject({ confidence: null, checksNeeded: checks });
  });

  it("uses the exact binomial bounds", () => {
    const { lowerBound, interval } = accuracyOf({ checks: 100, right: 90 });
    expect([lowerBound, ...interval].map((bound) => bound.toFixed(4))).toEqual(["0.8363", "0.8238", "0.9510"]);
  });

  it("never rounds weighted checks in its own favour", () => {
    const checks = [
      ...Array(30).fill({ right: true, weight: 4 }),
      ...Array(3).fill({ right: false, weight: 1 }),
      { right: false, weight: 2 },
    ];
    expect(accuracyOf(tallyOf(checks)).share).toBeLessThanOrEqual(120 / 125);
  });

  it("says so when more checks would not help", () => {
    expect(
      thresholdFor(
        calibrate(
          "class",
          heldOutOf(500, () => 0.6, seededRandom(1)),
        ),
        0.9,
      ).checksNeeded,
    ).toBeNull();
  });

  it("survives errors among the surest answers", () => {
    const calibration = calibrate(
      "class",
      heldOutOf(1000, (score) => Number(score < 0.995), seededRandom(1)),
    );
    expect(thresholdFor(JSON.parse(JSON.stringify(calibration)), 0.9).shareWritten).toBe(1);
  });

  it("does not count repeats as further checks", () => {
    const distinct = orders(20).map((own, row) => ({ ...own, text: `${own.text} ${"x".repeat(row)}` }));
    const repeats = distinct.flatMap((own) => [1, 2, 3].map((copy) => ({ ...own, id: `${own.id}-${copy}` })));
    expect(thresholdFor(calibrated("class", repeats).calibration, 0.9)).toMatchObject({
      confidence: null,
      checksNeeded: thresholdFor(calibrated("class", distinct).calibration, 0.9).checksNeeded,
    });
  });

  it("does not let right answers of no value carry wrong values", () => {
    const heldOut = heldOutOf(1000, (score) => (score > 0.1 ? 1 : 0.5), seededRandom(1));
    for (const { learner } of heldOut) if (learner.score > 0.1) learner.value = null;
    expect(thresholdFor(calibrate("class", heldOut), 0.9).confidence).toBeNull();
  });

  it.each([
    ["a learner whose score tells", 250, rising, undefined, 0.4],
    ["a learner just under the accuracy", 250, () => 0.895, undefined, 0],
    ["a learner and a model", 700, rising, 0.7, 0.5],
    ["a learner and a model just under the accuracy", 600, (score) => (score > 0.5 ? 0.9 : 0.3), 0.89, 0],
  ])("is missed in few of 200 draws by %s", (_, count, chanceAt, modelAccuracy, leastWritten) => {
    const draws = Array.from({ length: 200 }, (_, seed) => {
      const random = seededRandom(seed * 7919);
      const heldOut = heldOutOf(count, chanceAt, random);
      const calibration = calibrate("class", heldOut, modelAccuracy && modelChecks(heldOut, modelAccuracy, random));
      const threshold = thresholdFor(calibration, 0.9);
      return outcomesOf(calibration, chanceAt, modelAccuracy).filter(({ confidence }) => passes(threshold, confidence));
    });
    // A risk of exactly 5% gives 10 on average, and seldom over 15.
    expect(draws.filter((written) => accuracyAmong(written) < 0.9).length).toBeLessThanOrEqual(15);
    expect(mean(draws.map(chanceOf))).toBeGreaterThanOrEqual(leastWritten);
  });
});

describe("confidence", () => {
  it("rises with the score, and is close to the share that is right", () => {
    const calibration = calibrate("class", heldOutOf(3000, rising, seededRandom(1)));
    const confidences = SCORES.map((score) => decide(calibration, scored(score)).confidence);
    expect(confidences).toEqual(confidences.toSorted((a, b) => a - b));
    expect(mean(SCORES.map((score, at) => Math.abs(confidences[at] - rising(score))))).toBeLessThan(0.03);
    expect(isWritten(calibration, scored(0), 0.5)).toBe(false);
  });

  it("of a coded text is no lower for there being no repeats to measure", () => {
    const { property, calibration } = calibrated("class", orders(100));
    expect(mean(orders(100).map(({ text }) => isWritten(calibration, property.answer(text))))).toBeGreaterThan(0.9);
  });

  it("points at the label that looks wrong", () => {
    const { property, calibration } = calibrated("class", [
      ...orders(100),
      example("odd", "The pump is leaking oil", "Heat"),
    ]);
    expect(doubtfulLabels(calibration, property.heldOut())).toMatchObject([
      { id: "odd", suggestion: { value: "Leak" } },
    ]);
  });
});

describe("labels that have nothing to do with their texts", () => {
  const random = seededRandom(3);
  const anyFault = () => Object.keys(FAULTS)[Math.floor(random() * 3)];
  const thrice = (labelsOf) =>
    orders(150).flatMap(({ id, text }) => labelsOf().map((value, copy) => example(`${id}-${copy}`, text, value)));
  const shareWritten = ({ property, calibration }, records) =>
    mean(records.map(({ text }) => isWritten(calibration, property.answer(text))));

  it("pass nothing when repeats are coded apart", () => {
    const trained = calibrated(
      "class",
      thrice(() => [anyFault(), anyFault(), anyFault()]),
    );
    expect(shareWritten(trained, [...orders(150), ...orders(150, 2)])).toBe(0);
  });

  it("pass only texts that were coded alike when repeats share a label", () => {
    const disputed = ["Leak", "Leak", "Heat"].map((value, copy) => example(copy, "Disputed", value));
    const trained = calibrated("class", [...thrice(() => Array(3).fill(anyFault())), ...disputed]);
    expect(shareWritten(trained, [...orders(150, 2), ...disputed])).toBe(0);
    expect(shareWritten(trained, orders(150))).toBe(1);
  });
});

describe("the language model", () => {
  const heldOut = heldOutOf(2000, rising, seededRandom(1));
  const outcomesWith = (accuracy) =>
    outcomesOf(calibrate("class", heldOut, modelChecks(heldOut, accuracy, seededRandom(2))), rising, accuracy);

  it("is asked about 300 labelled records at most", () => {
    expect(questionsFor(heldOut)).toHaveLength(300);
  });

  it("is not asked when it is poor", () => {
    expect(outcomesWith(0.2).filter(({ source }) => source === "model")).toEqual([]);
  });

  it("is asked where it is better, and spared the rest", () => {
    const outcomes = outcomesWith(0.88);
    expect(accuracyAmong(outcomes)).toBeGreaterThan(0.9);
    expect(chanceOf(outcomes.filter(({ source }) => source !== "model"))).toBeGreaterThan(1 / 3);
  });

  it("is trusted more where the learner agrees", () => {
    const calibration = calibrate("class", heldOut, modelChecks(heldOut, 0.8, seededRandom(2)));
    const [agreed, disputed] = ["a", "b"].map((value) =>
      decide(calibration, scored(0.2, "a"), { value, hasEvidence: true }),
    );
    expect(agreed.confidence).toBeGreaterThan(disputed.confidence + 0.1);
  });

  it("is measured alone where nothing can be learned, by its evidence", () => {
    const labels = heldOut.slice(0, 200).map((own) => ({ ...own, label: 5, learner: undefined }));
    const calibration = calibrate(
      "other",
      labels,
      labels.map(({ id }, row) => ({ id, value: row % 4 ? 5 : 6, hasEvidence: row % 2 === 1 })),
    );
    const isPassed = (hasEvidence) =>
      passes(thresholdFor(calibration, 0.9), decide(calibration, undefined, { value: 7, hasEvidence }).confidence);
    expect([needsModel(calibration, undefined), isPassed(true), isPassed(false)]).toEqual([true, true, false]);
  });
});

describe("audits", () => {
  const auditsOf = (count, accuracy, confidence) => ({
    checks: Array.from({ length: count }, (_, at) => ({ confidence, right: at >= count * (1 - accuracy) })),
    skipped: 0,
    decided: count,
  });
  const answer = { value: "a", hasEvidence: true };

  it.each([
    [0.98, true],
    [0.7, false],
  ])("alone, of a model that is %f right, open the threshold: %s", (accuracy, opens) => {
    const unmeasured = calibrate("class", [], []);
    const held = decide(unmeasured, undefined, answer).confidence;
    expect([held, passes(thresholdFor(unmeasured, 0.9), held)]).toEqual([undefined, false]);
    const audited = withAudits(unmeasured, auditsOf(150, accuracy, held));
    const { confidence } = decide(audited, undefined, answer);
    expect(confidence).toBeCloseTo(accuracy, 1);
    expect([held, confidence].map((stored) => passes(thresholdFor(audited, 0.9), stored))).toEqual([opens, opens]);
  });

  it("are not pooled with too few labels, which may be the easy ones", () => {
    const calibration = calibrate(
      "class",
      heldOutOf(20, () => 1, seededRandom(1)),
    );
    const { confidence } = decide(calibration, scored(0.5));
    const after = (count) => thresholdFor(withAudits(calibration, auditsOf(count, 1, confidence)), 0.9);
    const { checksNeeded } = after(20);
    expect([19, 20].map((count) => after(count + checksNeeded).confidence)).toEqual([null, confidence]);
  });

  it("say how many more checks it takes, given the errors so far", () => {
    const needed = (checks, wrong) =>
      thresholdFor(withAudits(calibrate("class", [], []), auditsOf(checks, 1 - (wrong - 0.5) / checks)), 0.9)
        .checksNeeded;
    expect(needed(28, 0)).toBeLessThan(15);
    expect(needed(28, 1)).toBeGreaterThan(30);
    expect(needed(28, 9)).toBeNull();
    // Thousands more would prove it.
    expect(needed(200, 19)).toBeNull();
  });

  it.each(Object.keys(AUDITORS))("seldom pass a source that is 0.88 right, where the auditor %s", (way) => {
    const passed = Array.from({ length: 60 }, (_, seed) =>
      AUDITORS[way](source(0.88, 160, seed, seed % 2), `${seed}n160`),
    );
    expect(mean(passed)).toBeLessThanOrEqual(0.05);
  });

  it("seldom state a bound above the truth, where the coded records are easier, however they are drawn", () => {
    const calibration = calibrate(
      "class",
      heldOutOf(2000, () => 0.97, seededRandom(1)),
    );
    const { confidence } = decide(calibration, scored(0.9));
    const overstated = Array.from({ length: 100 }, (_, seed) => {
      const { answers } = source(0.86, 600, seed);
      const costed = answers.map((own) => ({ ...own, confidence, cost: own.right && seed % 2 ? 1000 : 1 }));
      return thresholdAfter(calibration, audit(costed, 200, "1n200")).accuracy.lowerBound > 0.86;
    });
    expect(mean(overstated)).toBeLessThanOrEqual(0.05);
  });

  it.each([
    ["finished", 60, 0, 60],
    ["unfinished", 100, 0, 0],
    ["unfinished, and clearly under the accuracy", 100, 30, 60],
  ])("that stored no order count as far as is sound: %s", (_, size, wrong, checks) => {
    const answers = Array.from({ length: 60 }, (_, at) => ({ value: "a", right: at >= wrong }));
    const decisions = audit(answers, 60, `1n${size}`).map(({ draw, ...older }) => older);
    expect(thresholdAfter(calibrate("class", [], []), decisions).accuracy?.checks ?? 0).toBe(checks);
  });

  it.each([
    [0.6, true],
    [0.88, false],
  ])("that are %f right overrule any number of labels: %s", (accuracy, auditFailed) => {
    const calibration = calibrate(
      "class",
      heldOutOf(5000, () => 0.98, seededRandom(1)),
    );
    const threshold = thresholdFor(withAudits(calibration, auditsOf(50, accuracy, 0.99)), 0.9);
    expect([threshold.auditFailed, passes(threshold, 0.99)]).toEqual([auditFailed, !auditFailed]);
  });

  it("that refute the written values still fail when a retraining lifts the threshold over all of them", () => {
    const calibration = calibrate(
      "class",
      heldOutOf(5000, () => 0.98, seededRandom(1)),
    );
    const audited = withAudits(calibration, auditsOf(12, 0, 0.5));
    const threshold = thresholdFor({ ...audited, audit: { ...audited.audit, written: audited.audit.overall } }, 0.9);
    expect(threshold).toMatchObject({ confidence: null, auditFailed: true, accuracy: { share: 0, basis: "audit" } });
  });

  it("raise the alert even when they close the threshold by their number", () => {
    const calibration = calibrate(
      "class",
      heldOutOf(40, () => 1, seededRandom(1)),
    );
    expect(thresholdFor(withAudits(calibration, auditsOf(50, 0.6, 0.999)), 0.9)).toMatchObject({
      confidence: null,
      auditFailed: true,
    });
  });
});
