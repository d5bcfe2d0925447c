import { provenLevel } from "../../src/learn/calibration/audit-proof.js";
import { drawOrder } from "../../src/learn/calibration/draw.js";
import { rescore } from "../../src/learn/calibration/rescore.js";
import { auditChecksIn, calibrate, passes, textHash, thresholdFor, withAudits } from "../../src/learn/index.js";
import { seededRandom } from "../support/virtual-clock.js";
import { coded, mean, shuffled, trainedOn } from "./learning-trials.js";
import { atMost } from "./targets.js";

const RULE = { name: "it", definition: "d", learning: { minAccuracy: 0.9 } };
const FIELD = { name: "it", type: { type: "text" } };
const share = (number) => number.toFixed(3);

/** The decisions of a truthful audit, as `review` stores them. Each answer has `value`, `confidence` and `right`. */
export function audit(answers, size, name, isWritten = () => false) {
  const items = answers.map((answer, row) => ({ id: `${row}`, amounts: [answer.cost ?? 1], answer }));
  const order = drawOrder(items, name);
  return order.slice(0, size).map(({ item: { id, answer }, ...draw }, position) => ({
    ...{ id, property: "it", audit: name, row: Number(id), value: answer.truth },
    draw: { ...draw, position, next: order[position + 1]?.key },
    learner_hash: answer.text && textHash(answer.text),
    verdict: answer.truth === null ? "no_value" : answer.right ? "confirmed" : "corrected",
    answer: { ...answer, definition: "d", model: "learned/classifier", was_written: isWritten(answer) },
  }));
}

export const thresholdAfter = (calibration, decisions) =>
  thresholdFor(withAudits(calibration, auditChecksIn(decisions, RULE)), 0.9);

/** A source that is right this often. With `isScored` its confidences differ, and say nothing. */
export function source(accuracy, count, seed, isScored) {
  const random = seededRandom(seed * 7919 + 1);
  const answers = Array.from({ length: count }, () => ({
    ...{ value: "a", right: random() < accuracy },
    confidence: isScored ? Math.ceil(random() * 1000) / 1000 : undefined,
  }));
  const calibration = { ...calibrate("class", [], []), curves: isScored ? { learner: [] } : {} };
  return { answers, calibration };
}

const opens = (calibration, decisions) => {
  const { audit: own } = withAudits(calibration, auditChecksIn(decisions, RULE));
  return own !== undefined && provenLevel(own, 0.9) !== undefined;
};

/** Ways to audit that flatter a naive bound. Each says whether the values were ever released. */
export const AUDITORS = {
  "stops when it first looks good": ({ answers, calibration }, name) => {
    const decisions = audit(answers, answers.length, name);
    return decisions.some((own, at) => own.verdict === "confirmed" && opens(calibration, decisions.slice(0, at + 1)));
  },
  "leaves the wrong rows blank": ({ answers, calibration }, name) =>
    opens(
      calibration,
      audit(answers, 100, name).filter(({ verdict }) => verdict === "confirmed"),
    ),
  "starts audit after audit of 40": ({ answers, calibration }, name) => {
    const decisions = [];
    for (let from = 0; from < answers.length; from += 40) {
      decisions.push(...audit(answers.slice(from, from + 40), 40, `${from + 1}n40${name}`));
      if (opens(calibration, decisions)) return true;
    }
    return false;
  },
};

export function flatteringAuditors(print) {
  for (const [title, auditor] of Object.entries(AUDITORS)) {
    for (const isScored of [false, true]) {
      const passed = Array.from({ length: 500 }, (_, seed) =>
        auditor(source(0.88, 240, seed, isScored), `${seed}n240`),
      );
      const kind = isScored ? "with confidences" : "a model alone";
      print(`A source that is 0.88 right (${kind}); the auditor ${title}`, atMost(0.05, mean(passed), share, "pass"));
    }
  }
  for (const [accuracy, size] of [
    [0.98, 100],
    [0.98, 150],
    [0.95, 200],
    [0.95, 400],
  ]) {
    const passed = Array.from({ length: 500 }, (_, seed) => {
      const { answers, calibration } = source(accuracy, size, seed, false);
      return opens(calibration, audit(answers, size, `1n${size}`));
    });
    print(`A source that is ${accuracy} right passes an audit of ${size}`, { measured: share(mean(passed)) });
  }
}

/** Audits of 200, where people chose what to code. Draws share a fit, except those that retrain on their decisions. */
export function truthfulAudits(examplesOf, print) {
  const activities = shuffled(examplesOf("maintie", "activityType"), 1);
  const injuries = shuffled(examplesOf("mine_injuries", "bodyPart"), 1).slice(0, 3500);
  const random = seededRandom(1);
  const namesPart = ({ text, value }) => text.toUpperCase().includes(/[A-Z]+/.exec(value)[0]);
  const cases = {
    "No code applies to the blanks": [
      activities.map((own) => (own.value === "NotStated" ? { ...own, value: null } : own)),
      ({ value }) => value !== null && random() < 0.5,
      60,
    ],
    "Only the easy ones are coded": [injuries, (own) => random() < (namesPart(own) ? 0.6 : 0.1), 10],
  };
  for (const [title, [all, isCoded, retrainings]] of Object.entries(cases)) {
    const labels = all.filter(isCoded);
    const uncoded = all.filter((own) => !labels.includes(own));
    const trained = trainedOn("class", labels);
    const first = thresholdFor(trained.calibration, 0.9);
    const answersOf = (model) =>
      coded(model, uncoded).map((own, row) => ({ ...own, text: uncoded[row].text, truth: uncoded[row].value }));
    const answers = answersOf(trained);
    const isWritten = ({ value, confidence }) => value !== null && passes(first, confidence);
    const outcomeOf = (seed, retrains) => {
      const decisions = audit(answers, 200, `${seed}n200`, isWritten);
      const next = retrains ? retrained(labels, uncoded, decisions) : trained;
      const threshold = thresholdAfter(next.calibration, decisions);
      const now = retrains ? answersOf(next) : answers;
      const decided = new Set(decisions.map(({ row }) => row));
      const rest = answers.map((own, row) => [own, now[row]]).filter((_, row) => !decided.has(row));
      const written = rest.flatMap(([before, after]) => {
        if (isWritten(before) && !threshold.doubtsWritten) return [before];
        return after.value !== null && passes(threshold, after.confidence) ? [after] : [];
      });
      const truth = mean((threshold.confidence === null ? answers : written).map(({ right }) => right));
      return { isOverstated: threshold.accuracy.lowerBound > truth, written, share: written.length / rest.length };
    };
    print(`${title}: right before an audit`, {
      measured: share(mean(answers.filter(isWritten).map(({ right }) => right))),
    });
    for (const [count, retrains] of [
      [200, false],
      [retrainings, true],
    ]) {
      const outcomes = Array.from({ length: count }, (_, seed) => outcomeOf(seed, retrains));
      const written = outcomes.flatMap((own) => own.written);
      const over = mean(outcomes.map(({ isOverstated }) => isOverstated));
      print(
        `${count} audits of 200${retrains ? ", retrained" : ""}: bound above the truth`,
        atMost(0.05, over, share, ""),
      );
      print("Written; right", {
        measured: `${share(mean(outcomes.map((own) => own.share)))}; ${share(mean(written.map(({ right }) => right)))}`,
      });
    }
  }
}

function retrained(labels, uncoded, decisions) {
  const next = trainedOn("class", [...labels, ...decisions.map(({ row }) => ({ ...uncoded[row], measures: false }))]);
  const heldOut = next.property.heldOut({ all: true });
  const rescored = rescore(next.calibration, decisions, heldOut, { field: FIELD, hasModel: false });
  return { ...next, calibration: { ...next.calibration, rescored } };
}
