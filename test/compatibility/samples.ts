import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { TestProject } from "../support/cdf/project.js";
import { scratch } from "../support/cli.js";
import { valuesStatedIn } from "../support/scripted-model.js";
import { World } from "../support/world.js";

export const samplePath = (name) => join(import.meta.dirname, name);

export const readSample = (name) => parse(readFileSync(samplePath(name), "utf8"));

/** A copy of a local project's file as a release left it, a day later. */
export function opened(name) {
  const cwd = scratch().cwd;
  copyFileSync(samplePath(name), join(cwd, name));
  // The samples were made with the default seed, which would draw their ids again.
  const world = new World({ seed: 2 });
  world.project.close();
  world.project = new TestProject(join(cwd, name), { clock: world.clock });
  onTestFinished(() => world.project.close());
  return Object.assign(world.later(24 * 60), { cwd });
}

/** Has a scripted model quote the words behind each value, where the prompt asks for that. */
export function withQuotes(model) {
  model.reply = (records, { schema }) => {
    const quoted = schema?.properties.records.items.properties.evidence?.properties;
    if (!quoted) return undefined;
    const asked = (values) => Object.fromEntries(Object.keys(quoted).map((name) => [name, values[name] ?? null]));
    const answers = records.map(({ id, text }) => ({
      id,
      values: asked(model.answer(text)),
      evidence: asked(valuesStatedIn(text)),
    }));
    return { text: JSON.stringify({ records: answers }), finish: "stop" };
  };
  return model;
}
