import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { installPackage, newFolder, succeed, VENV } from "./processes.js";

export const WORK_ORDER = { type: "view", space: "ai_extractor_example", externalId: "WorkOrder", version: "v1" };
const FUNCTION = { externalId: "fn_ai_property_extractor" };

/** A Toolkit project, driven by our installed command and the real `cdf`. */
export function toolkitProject(cdf, files = {}) {
  const [cwd, installed] = [newFolder(), installPackage()];
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const write = (name, text) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  const identity = {
    ...{ LOGIN_FLOW: "token", CDF_CLUSTER: "local", IDP_CLIENT_ID: "client", IDP_CLIENT_SECRET: "secret" },
    ...{ AI_EXTRACTOR_CLIENT_ID: "schedule", AI_EXTRACTOR_CLIENT_SECRET: "its-secret" },
  };
  const toolkit = (args, env) =>
    succeed(join(VENV, "bin/cdf"), args, { cwd, env: { ...identity, ...cdf.env, ...env } });
  const deployedFunction = () => cdf.api("POST", "/functions/byids", { items: [FUNCTION] }).items[0];
  return {
    cwd,
    read,
    write,
    installed,
    deployedFunction,
    stage: (...args) => succeed(process.execPath, [join(installed, "dist/cli.js"), "stage", ".", ...args], { cwd }),
    setVariables(values) {
      for (const [name, value] of Object.entries(values)) {
        write(
          "config.dev.yaml",
          read("config.dev.yaml").replace(new RegExp(`${name}: .*`), () => `${name}: ${JSON.stringify(value)}`),
        );
      }
    },
    /** Gives the problems that the build reports. Its exit code is 0 in spite of them. */
    async build() {
      const once = () => toolkit(["build", "-c", "config.dev.yaml", "--insight-format", "json"]);
      let printed = await once();
      // The Toolkit gives pip 10 s, which a busy machine can miss.
      for (let left = 3; left > 0 && printed.includes("pip validation timed out"); left--) printed = await once();
      const complaints = printed.split("\n").filter((line) => /✗|invalid|failed|exception|warning/i.test(line));
      return [...JSON.parse(read("build/insights.json")), ...complaints];
    },
    /** Gives the requests by which the deploy changed something. */
    async deploy(env) {
      const from = cdf.requests.length;
      await toolkit(["deploy"], env);
      const calls = cdf.requests.slice(from).map(({ call }) => call);
      return calls.filter((call) => !/^GET |\/(byids|list)$/.test(call));
    },
    /** Unpacks the zip that the Toolkit uploaded. */
    async unpack() {
      const [folder, { base64 }] = [newFolder(), cdf.api("GET", `/files/${deployedFunction().fileId}/content`)];
      writeFileSync(`${folder}.zip`, Buffer.from(base64, "base64"));
      await succeed(join(VENV, "bin/python"), ["-m", "zipfile", "-e", `${folder}.zip`, folder]);
      return folder;
    },
    /** A token with the deployed group's capabilities, and no others. */
    groupToken(name = "gp_ai_property_extractor") {
      const { capabilities } = cdf.api("GET", "/groups").items.find((group) => group.name === name);
      return cdf.project.issueToken({ capabilities });
    },
    triggers: () =>
      Object.fromEntries(cdf.api("GET", "/workflows/triggers").items.map((each) => [each.externalId, each])),
    /** The payload of each task of the workflow version that the deployed trigger runs. */
    scheduledPayloads(workflow = "wf_ai_property_extractor") {
      const triggers = cdf.api("GET", "/workflows/triggers").items;
      const { workflowExternalId, workflowVersion } = triggers.find((each) => each.workflowExternalId === workflow);
      const { tasks } = cdf.api(
        "GET",
        `/workflows/${workflowExternalId}/versions/${workflowVersion}`,
      ).workflowDefinition;
      return tasks.map(({ parameters }) => parameters.function.data);
    },
  };
}
