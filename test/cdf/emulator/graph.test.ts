import { join } from "node:path";
import Libsql from "libsql";
import { expect, it } from "vitest";
import { LocalProject } from "../../../src/cdf/emulator/project.js";
import { scratch } from "../../support/cli.js";
import { defineView, viewId, WORK_ORDER } from "../../support/data-model.js";
import { defineGraph, ref } from "../../support/graph.js";

const OPERATION = { type: "view", ...viewId("Operation") };

/** The orders a and b, with two operations each. */
function plant(path = ":memory:", quirks = {}) {
  const project = LocalProject.open(path, { quirks });
  defineView(project, "WorkOrder", WORK_ORDER);
  defineGraph(project);
  const items = ["a1", "a2", "b1", "b2"].map((id) => ({
    instanceType: "node",
    ...ref(id),
    sources: [{ source: OPERATION, properties: { order: ref(id[0]), orders: [ref(id[0])] } }],
  }));
  project.api("POST", "/models/instances", { items });
  return project;
}

function reached(project, step, origins = ["a", "b"]) {
  const start = { nodes: { filter: { instanceReferences: origins.map((id) => ref(id)) } } };
  const { items } = project.api("POST", "/models/instances/query", { with: { start, step }, select: { step: {} } });
  return items.step.map(({ externalId }) => externalId);
}

const through = (identifier, more) => ({ from: "start", through: { source: OPERATION, identifier }, ...more });
const edge = (endNode) => ({
  instanceType: "edge",
  ...ref("e"),
  type: ref("t"),
  startNode: ref("a"),
  endNode: ref(endNode),
});

it("goes inwards by default, and limits a step for all its origins together", () => {
  const project = plant();
  expect(reached(project, { nodes: through("order"), limit: 3 })).toEqual(["a1", "a2", "b1"]);
  expect(reached(project, { nodes: through("orders", { direction: "outwards" }) }, ["b1", "b2"])).toEqual(["b"]);
  expect(() => reached(project, { nodes: through("orders") })).toThrow(
    "Cannot traverse lists of direct relations inwards.",
  );
});

it("wants an edge's ends to exist, and deletes it with one of them", () => {
  const project = plant(":memory:", { edgesCanMove: false });
  const apply = (endNode) => project.api("POST", "/models/instances", { items: [edge(endNode)] });
  const edges = () => reached(project, { edges: { from: "start", maxDistance: 1 } });
  expect(() => apply("nowhere")).toThrow("does not exist");
  apply("b1");
  expect(() => apply("b2")).toThrow("cannot be changed");
  expect(edges()).toEqual(["e"]);
  project.api("POST", "/models/instances/delete", { items: [{ instanceType: "node", ...ref("b1") }] });
  expect(edges()).toEqual([]);
});

it("gives a file's text only as plain text", () => {
  expect(() => plant().api("POST", "/documents/content", { instanceId: ref("a") })).toThrow("text/plain");
});

it("traverses the relations of a file from before edges", () => {
  const path = join(scratch().cwd, "old.db");
  plant(path).close();
  const old = new Libsql(path);
  old.exec("DROP TABLE edges; DROP TABLE links");
  old.close();
  const project = LocalProject.open(path);
  expect(reached(project, { nodes: through("order") }, ["b"])).toEqual(["b1", "b2"]);
  project.close();
});
