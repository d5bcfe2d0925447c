import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { seededRandom } from "../support/virtual-clock.js";

/* A partly coded export, with its config and data model. No model is needed: every value is learned. */

const SPACE = "plant";
const CLASS_COUNTS = { failureMode: 20, component: 12, activity: 8, cause: 5 };
const CODED_SHARE = 0.4;
/** The share of texts that say nothing about a property. Their values are held: over 60,000 at 50,000 records and four. */
const VAGUE_SHARE = 0.55;
const WORDS_A_CLASS = 6;
const DAY_MS = 86_400_000;

const classesOf = (property) => Array.from({ length: CLASS_COUNTS[property] }, (_, at) => `${property} ${wordOf(at)}`);
const wordOf = (number) =>
  [...String(1000 + number * 7)].map((digit, at) => "bdfgklmnrt"[digit] + "aeiou"[(number + at) % 5]).join("");

/** Texts of about 150 characters, of which no two are equal. A quarter need quotes in a CSV. */
function codedOrders(count, propertyCount) {
  const random = seededRandom(count + propertyCount);
  const skewed = (size) => Math.floor(random() ** 2 * size);
  const filler = (length) => Array.from({ length }, () => wordOf(2000 + skewed(3000))).join(" ");
  const properties = Object.keys(CLASS_COUNTS).slice(0, propertyCount);
  const classes = properties.map(classesOf);
  return Array.from({ length: count }, (_, index) => {
    const isCoded = random() < CODED_SHARE;
    const chosen = classes.map(({ length }) => skewed(length));
    const cues = chosen.map((at, property) =>
      random() < VAGUE_SHARE ? filler(1) : wordOf(property * 200 + at * WORDS_A_CLASS + skewed(WORDS_A_CLASS)),
    );
    const asset = `P-${100 + skewed(400)}`;
    return {
      externalId: `wo-${index}`,
      asset,
      cost: Math.round(50 / (random() + 0.001)),
      startDate: new Date(Date.UTC(2018, 0) + Math.floor(random() * 2500) * DAY_MS).toISOString().slice(0, 10),
      description: `${asset} ${filler(5)} ${cues.join(" ")}${index % 4 ? "" : ","} ${filler(11 - propertyCount)}`,
      ...Object.fromEntries(properties.map((name, at) => [name, isCoded ? classes[at][chosen[at]] : null])),
    };
  });
}

/** Writes orders.csv, orders.jsonl, config.yaml, and for the local project pipeline.yaml and the data model. */
export function writeOrders(folder, count, propertyCount) {
  const write = (name, content) => writeFileSync(join(folder, name), content);
  const orders = codedOrders(count, propertyCount);
  write("orders.csv", stringify(orders, { header: true }));
  write("orders.jsonl", orders.map((order) => `${JSON.stringify(order)}\n`).join(""));

  const names = Object.keys(CLASS_COUNTS).slice(0, propertyCount);
  const properties = names.map((name) => ({ property: name, allowedValues: classesOf(name), minAccuracy: 0.9 }));
  const config = { llm: { provider: "none" }, extraction: { textProperty: "description", properties } };
  const container = { space: SPACE, externalId: "Order" };
  const view = { ...container, version: "v1" };
  write("config.yaml", JSON.stringify(config));
  write("pipeline.yaml", JSON.stringify({ ...config, view, processing: { lagSeconds: 0 } }));

  const types = { cost: "float64", startDate: "date" };
  const byColumn = (definitionOf) =>
    Object.fromEntries(
      ["asset", "cost", "startDate", "description", ...names].map((name) => [name, definitionOf(name)]),
    );
  const stored = byColumn((name) => ({ type: { type: types[name] ?? "text" } }));
  const mapped = byColumn((name) => ({ container, containerPropertyIdentifier: name }));
  write("plant.Space.yaml", JSON.stringify({ space: SPACE }));
  write("Order.Container.yaml", JSON.stringify({ ...container, usedFor: "node", properties: stored }));
  write("Order.View.yaml", JSON.stringify({ ...view, properties: mapped }));
}
