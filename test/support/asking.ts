import { askBatch } from "../../src/extract/ask/batch.js";

export const field = (name, type, extra = {}) => ({ name, type: typeof type === "string" ? { type } : type, ...extra });

export const guidance = (overrides = {}) => ({
  examples: [],
  evidence: "off",
  labelInputs: false,
  maxPromptCharacters: 16_000,
  ...overrides,
});

export const inputsOf = (text) => (typeof text === "string" ? [{ name: "description", text }] : text);

/** The array that ends the last message. */
export const recordsIn = (request) => JSON.parse(request.messages.at(-1).content.split("\n").at(-1));

export const said = (answer) => ({
  text: typeof answer === "string" ? answer : JSON.stringify(answer),
  finish: "stop",
});

/** A model that gives each record the values that `valuesFor` reads from its text. */
export const reading = (valuesFor) => (request) =>
  said({ records: recordsIn(request).map(({ id, text }) => ({ id, values: valuesFor(text) })) });

export function start(texts, fields, model, overrides) {
  const requests = [];
  const complete = async (request) => model(request, requests.push(request));
  return { requests, promises: askBatch(texts.map(inputsOf), fields, guidance(overrides), complete) };
}

export async function ask(texts, fields, model, overrides) {
  const { requests, promises } = start(texts, fields, model, overrides);
  return { requests, results: await Promise.all(promises) };
}

/** The result for a field "p" of one record, from a model that always gives `entry`. */
export async function judged(text, type, entry, overrides, extra) {
  const model = () => said({ records: [{ id: "r1", ...entry }] });
  return (await ask([text], [field("p", type, extra)], model, overrides)).results[0].p;
}
