import { expect, test } from "vitest";
import { loadDataModel } from "../../../src/cdf/emulator/toolkit-yaml.js";
import { container, plant, refusal, view } from "./plant.js";

const FILES = {
  "model/all.VIEW.yml": `
- space: plant
  externalId: Job
  version: 1.10
  implements:
    - {space: plant, externalId: Base, version: 1}
  filter:
    hasData: [{space: plant, externalId: Job}]
  properties:
    priority: {container: {space: plant, externalId: Job}, containerPropertyIdentifier: priority, name: 1}
    children:
      source: {space: plant, externalId: Job, version: 1.10}
      through: {source: {space: plant, externalId: Job}, identifier: parent}
- space: plant
  externalId: Base
  version: 1
  description:
  implements: [{space: cdf_cdm, externalId: CogniteDescribable, version: v1}]
`,
  "model/job.container.yaml": `
space: plant
externalId: Job
constraints:
  note: {require: {space: plant, externalId: Note}}
properties:
  priority:
    description: How soon
    type:
      type: enum
      values:
        01:
        02: {name: Later}
  parent: {type: direct}
---
space: plant
externalId: Note
properties:
  note: {type: {type: text}, nullable: false}
`,
  "model/plant.Space.yaml": "space: plant",
  "model/overview.yaml": "not: a view",
};

const load = (project, files) =>
  loadDataModel(
    project,
    Object.entries(files).map(([path, text]) => ({ path, text })),
  );

test("Toolkit YAML loads in dependency order, as people write it, and again without a change", () => {
  const { project, post, time } = plant();
  const job = (query = "") =>
    post(`/models/views/byids${query}`, { items: [{ space: "plant", externalId: "Job" }] }).items;
  expect(load(project, FILES)).toEqual({ space: 1, container: 2, view: 2 });
  const first = job();
  expect(first).toMatchObject([{ version: "1.10", writable: true, usedFor: "node" }]);
  expect(first[0].properties).toMatchObject({
    tags: { type: { type: "text", list: true }, nullable: true, immutable: false },
    priority: { name: "1", description: "How soon", type: { values: { "01": {}, "02": { name: "Later" } } } },
    children: { connectionType: "multi_reverse_direct_relation" },
  });
  expect(Object.keys(job("?includeInheritedProperties=false")[0].properties)).toEqual(["priority", "children"]);
  time.now += 1;
  load(project, FILES);
  expect(job()).toEqual(first);
});

test.each([
  ["a.Space.yaml", "space: [", /a\.Space\.yaml: not valid YAML/],
  ["a.Space.yaml", "space: {{ schemaSpace }}", /a\.Space\.yaml: \{\{ schemaSpace \}\} has no value/],
  ["a.Space.yaml", "- space: a\n- space: a", /also defined in a\.Space\.yaml/],
  ["a.Space.yaml", "just words", /expected a space/],
  [
    "b.Container.yaml",
    "{space: model, externalId: B, properties: {x: {type: string}}}",
    /b\.Container.*properties\.x\.type/,
  ],
  [
    "c.View.yaml",
    "{space: model, externalId: C, version: 1, implements: [{space: model, externalId: D, version: 1}]}",
    /c\.View.*model:D\/1/,
  ],
])("an error names the file and the cause (%#)", (path, text, words) => {
  expect(() => load(plant().project, { [path]: text })).toThrow(words);
});

const manyValues = Object.fromEntries(Array.from({ length: 33 }, (_, index) => [`v${index}`, {}]));

test.each([
  [{ x: { type: { type: "enum", values: manyValues } } }, "at most 32"],
  [{ x: { type: { type: "enum", list: true, values: { a: {} } } } }, "no list form"],
  [{ x: { type: { type: "text", list: true, maxListSize: 2001 } } }, "maxListSize"],
  [{ x: { type: { type: "int32" }, defaultValue: "one" } }, "Expected an int32"],
  [{ externalId: { type: { type: "text" } } }, "reserved"],
  [{ text: { type: { type: "int32" } } }, "Cannot change the type"],
])("a container that CDF would refuse is refused (%#)", (properties, words) => {
  expect(refusal(() => plant().define("Order", properties))).toMatch(new RegExp(`^400 .*${words}`));
});

test("a view without a required property is not writable, and views cannot form a cycle", () => {
  const { define, post, get } = plant();
  define("Strict", { needed: { type: { type: "text" }, nullable: false }, note: { type: { type: "text" } } });
  const properties = { note: { container: container("Strict"), containerPropertyIdentifier: "note" } };
  expect(post("/models/views", { items: [{ ...view("Part"), properties }] }).items[0].writable).toBe(false);
  const cycle = [
    { ...view("A"), implements: [view("B")] },
    { ...view("B"), implements: [view("A")] },
  ];
  expect(refusal(() => post("/models/views", { items: cycle }))).toMatch(/^400 .*cycle/);
  expect(get("/models/views").items.map(({ externalId }) => externalId)).toEqual(["Order", "Strict", "Part"]);
});
