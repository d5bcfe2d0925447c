import { join } from "node:path";
import { expect, it } from "vitest";
import { changeTrigger } from "../support/cdf/trigger.js";
import { defineView, text, textList, viewId } from "../support/data-model.js";
import { callFunction, succeed } from "./support/processes.js";
import { startCdf } from "./support/servers.js";
import { toolkitProject } from "./support/toolkit.js";

const ORDER = { type: "view", ...viewId("Order") };

it("deploys what init writes, is woken by a new record, and comes to rest after its own write", async () => {
  const cdf = await startCdf();
  defineView(cdf.project, "Order", { description: text, parts: textList, provenance: { type: { type: "json" } } });
  cdf.addNodes(ORDER, "north", { old: "Pump 1: bearing" });
  const toolkit = toolkitProject(cdf);
  const init = [join(toolkit.installed, "dist/cli.js"), "init", "--view", "plant:Order/v1"];
  await succeed(process.execPath, init, { cwd: toolkit.cwd, env: cdf.env });
  await toolkit.stage("--pipeline-config", "config.yaml", "--on-change");
  expect(await toolkit.build()).toEqual([]);
  await toolkit.deploy();
  expect(await toolkit.deploy()).toEqual(["POST /ai/agents"]);

  const { wf_ai_property_extractor_trigger: scheduled, wf_ai_property_extractor_on_change: onChange } =
    toolkit.triggers();
  expect(scheduled.triggerRule.cronExpression).toBe("0 * * * *");
  const hasFired = changeTrigger(cdf.project, onChange);
  cdf.addNodes(ORDER, "south", { other: "Pump 2: seal" });
  expect(hasFired()).toBe(false);

  cdf.addNodes(ORDER, "north", { new: "Pump 3: seal" });
  const [folder, updates] = [await toolkit.unpack(), []];
  const call = { data: toolkit.scheduledPayloads()[0], tokens: [toolkit.groupToken()] };
  while (hasFired() && updates.length < 4) updates.push((await callFunction(folder, cdf, call)).result.updated);
  expect(updates).toEqual([2, 0]);
  expect(cdf.values(ORDER)).toMatchObject({ new: { parts: ["seal"] }, old: { parts: ["bearing"] } });
  expect(cdf.values(ORDER).other.parts).toBeUndefined();
});
