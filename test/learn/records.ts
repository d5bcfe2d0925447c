import { calibrate } from "../../src/learn/index.js";
import { fitSteps } from "../../src/learn/learners/fit.js";
import { seededRandom } from "../support/virtual-clock.js";

const PARTS = ["pump", "valve", "drive motor", "gearbox", "cooling fan", "compressor", "conveyor belt"];
const PLACES = ["at the north plant", "on deck two", "near the tank farm", "in the workshop", "during start-up"];
export const FAULTS = {
  Leak: ["is leaking oil", "drips at the seal", "has a leak"],
  Noise: ["makes a loud noise", "is squealing", "rattles badly"],
  Heat: ["runs too hot", "is overheating", "trips on high temperature"],
};

export const example = (id, text, value, measures = true) => ({ id: String(id), text, value, measures });

/** Work orders with distinct texts, each with its fault and its part. */
export function orders(count, seed = 1) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  return Array.from({ length: count }, (_, row) => {
    const [fault, part] = [pick(Object.keys(FAULTS)), pick(PARTS)];
    const text = `The ${part} ${pick(FAULTS[fault])} ${pick(PLACES)}, order ${seed * 10_000 + row}`;
    return { ...example(`${seed}-${row}`, text, fault), part };
  });
}

/** Fits without yielding to the event loop. */
export function fitted(sets, options) {
  const steps = fitSteps(sets, options);
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

export function learn(shape, examples) {
  return fitted([{ name: "it", shape, examples }]).properties.get("it");
}

export function calibrated(shape, examples) {
  const property = learn(shape, examples);
  return { property, calibration: calibrate(shape, property.heldOut()) };
}

/** A learner's held-out answers, each right with the probability that `chanceAt` gives for its score. */
export function heldOutOf(count, chanceAt, random) {
  return Array.from({ length: count }, (_, row) => {
    const score = random();
    const right = random() < chanceAt(score);
    const learner = { source: "classifier", value: right ? "right" : "wrong", score, right };
    return {
      id: String(row),
      textHash: `text ${row}`,
      template: `text ${row}`,
      label: "right",
      independent: true,
      learner,
    };
  });
}

export const mean = (numbers) => numbers.reduce((sum, number) => sum + Number(number), 0) / numbers.length;
