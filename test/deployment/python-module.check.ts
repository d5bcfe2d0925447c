import { expect, it } from "vitest";
import { PYTHON_CONFIG, pythonProject } from "../cdf/toolkit/python-project.js";
import { callFunction } from "./support/processes.js";
import { startCdf } from "./support/servers.js";
import { toolkitProject, WORK_ORDER } from "./support/toolkit.js";

it("builds, deploys and runs from the Python module's config file, unchanged", async () => {
  const cdf = await startCdf();
  const toolkit = toolkitProject(cdf, pythonProject());
  await toolkit.stage("--replace", "--example");
  expect(toolkit.read("config.dev.yaml")).toBe(PYTHON_CONFIG);
  expect(await toolkit.build()).toEqual([]);
  await toolkit.deploy();
  const call = { data: toolkit.scheduledPayloads()[0], tokens: [toolkit.groupToken()] };
  expect((await callFunction(await toolkit.unpack(), cdf, call)).result).toMatchObject({
    status: "success",
    updated: 3,
  });
  expect(cdf.values(WORK_ORDER)["WO-2"]).toMatchObject({ discipline: "electrical", parts: ["contactor"] });
});
