import { calibrate, decide, needsModel, passes, questionsFor, thresholdFor } from "../../src/learn/index.js";
import { fitted } from "../learn/records.js";
import { seededRandom } from "../support/virtual-clock.js";

export const mean = (numbers) => numbers.reduce((sum, number) => sum + Number(number), 0) / numbers.length;

export function timed(work) {
  const before = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(before);
  return { result, seconds: (user + system) / 1e6 };
}

export function shuffled(items, seed) {
  const random = seededRandom(seed);
  const lots = items.map((item) => ({ item, lot: random() }));
  return lots.sort((a, b) => a.lot - b.lot).map(({ item }) => item);
}

export function trainedOn(shape, examples, names) {
  const learned = fitted([{ name: "it", shape, examples, names }]);
  const property = learned.properties.get("it");
  const texts = new Map(examples.map(({ id, text }) => [id, text]));
  const heldOut = property.heldOut().map((own) => ({ ...own, text: texts.get(own.id) }));
  return { learned, property, heldOut, calibration: calibrate(shape, heldOut) };
}

/** Right on a share of the records, and otherwise giving another record's label. */
export function scriptedModel(accuracy, examples, seed) {
  const random = seededRandom(seed);
  return (label) => {
    const others = examples.slice(0, 200).filter(({ value }) => value !== label);
    const value = random() < accuracy ? label : others[Math.floor(random() * others.length)].value;
    return { value, hasEvidence: true };
  };
}

export function calibratedWith(model, { property, heldOut }) {
  const checks = questionsFor(heldOut).map(({ id, label }) => ({ id, ...model(label) }));
  return calibrate(property.shape, heldOut, checks);
}

/** Codes examples as the product would, without looking at their labels. */
export function coded({ property, calibration }, examples, model) {
  return examples.map(({ text, value }) => {
    const answer = property.answer(text);
    const decision = decide(calibration, answer, model && needsModel(calibration, answer) ? model(value) : undefined);
    return { ...decision, right: decision?.value === value };
  });
}

export function written(calibration, decisions, minAccuracy) {
  const threshold = thresholdFor(calibration, minAccuracy);
  const passed = decisions.filter(({ confidence }) => passes(threshold, confidence));
  return {
    values: passed.map(({ value }) => value),
    share: passed.length / decisions.length,
    right: mean(passed.map(({ right }) => right)),
    confidence: mean(passed.map(({ confidence }) => confidence)),
  };
}
