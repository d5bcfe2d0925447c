import { describeRequirement, isGranted, type Requirement, readCapabilities } from "../cdf/capabilities.js";
import { viewName } from "../cdf/ids.js";
import { NodeReader } from "../cdf/queries.js";
import type { Config } from "../config/schema.js";
import type { Usage } from "../models/model.js";
import { viewsNamedIn } from "../plan/plan.js";
import { ConfigError, ExtractorError } from "../runtime/errors.js";
import type { Call } from "./call.js";
import { loadConfig, loadPipeline, modelFor, openGateway } from "./pipeline.js";
import { explain, type Outcome } from "./result.js";
import { ledgerFor } from "./store.js";
import type { Check } from "./types.js";

const OLDEST_NODE = [20, 19] as const;
const SAMPLE_NODES = 100;

/** Checks everything that a call needs, and writes nothing. It costs one trivial model request. */
export async function selfTest(call: Call): Promise<Outcome> {
  const checks: Check[] = [];
  async function check<T>(
    name: string,
    work: () => Promise<T>,
    describe: (value: T) => string,
  ): Promise<T | undefined> {
    try {
      const value = await work();
      checks.push({ name, ok: true, detail: call.log.scrub(describe(value)) });
      return value;
    } catch (error) {
      checks.push({ name, ok: false, detail: call.log.scrub(explain(call, error)) });
      return undefined;
    }
  }

  await check("runtime", checkRuntime, String);
  const cdf = await check(
    "credentials",
    async () => call.cdf(),
    ({ project }) => `for the project ${project}`,
  );
  const config =
    cdf &&
    (await check(
      "config",
      () => loadConfig(call),
      () => "valid",
    ));
  const pipeline =
    config &&
    (await check(
      "views",
      () => loadPipeline(call, config, { checksModel: false }),
      ({ plan }) => `${plan.rules.map(({ target }) => target).join(", ")} of ${viewName(plan.targetView)}`,
    ));
  const page =
    cdf &&
    pipeline &&
    (await check(
      "records",
      () => new NodeReader(cdf, SAMPLE_NODES).page("query", pipeline.plan.selection, undefined),
      ({ nodes, isShort }) => `${isShort ? "" : "at least "}${nodes.length} match the filters`,
    ));
  if (page?.nodes.length === 0)
    call.log.warn("No node has the text and matches processing.filters, or this identity cannot see them.");
  const spaces = [...new Set(page?.nodes.map(({ space }) => space))];
  if (cdf) await check("access", () => checkAccess(call, config, spaces), String);
  if (cdf && config?.stateStore.enabled) {
    await check(
      "state",
      () => ledgerFor(call, { config }).ledger.read(cdf),
      ({ metadata }) => (metadata ? "readable" : "none yet"),
    );
  }
  const model =
    config &&
    (await check(
      "model",
      () => checkModel(call, config),
      ({ name }) => `${name} answers`,
    ));

  const failed = checks.filter(({ ok }) => !ok).map(({ name, detail }) => `\n- ${name}: ${detail}`);
  if (failed.length > 0)
    return { checks, usage: model?.usage, stopCause: new ExtractorError(`The self-test failed.${failed.join("")}`) };
  return {
    checks,
    usage: model?.usage,
    summary: `The self-test passed: ${checks.map(({ name }) => name).join(", ")}.`,
  };
}

async function checkRuntime(): Promise<string> {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const running = `Node ${process.versions.node} on ${process.platform} ${process.arch}`;
  if (major > OLDEST_NODE[0] || (major === OLDEST_NODE[0] && minor >= OLDEST_NODE[1])) return running;
  throw new ExtractorError(`${running} is too old. Use Node ${OLDEST_NODE.join(".")} or later.`);
}

async function checkAccess(call: Call, config: Config | undefined, nodeSpaces: string[]): Promise<string> {
  const capabilities = await readCapabilities(call.cdf());
  const missing = requirementsOf(call, config, nodeSpaces).filter(
    (requirement) => !isGranted(capabilities, requirement),
  );
  if (missing.length === 0) return "every capability is granted";
  throw new ExtractorError(`Add to the identity's group: ${missing.map(describeRequirement).join("; ")}.`);
}

function requirementsOf(call: Call, config: Config | undefined, nodeSpaces: string[]): Requirement[] {
  const orAny = (spaces: string[]): (string | undefined)[] => (spaces.length > 0 ? [...new Set(spaces)] : [undefined]);
  const store = config?.stateStore;
  const tables = store?.enabled
    ? ["", "_failures", "_runs"].map((suffix) => ({ database: store.rawDatabase, name: store.rawTable + suffix }))
    : [];
  const usesAgent = config && !call.options.model && (config.llm?.provider ?? "agent") === "agent";
  const pipelineNeeds = [
    { acl: "extractionConfigsAcl", actions: ["READ"] },
    { acl: "extractionRunsAcl", actions: ["WRITE"] },
  ];
  return [
    ...(call.options.config === undefined ? pipelineNeeds : []),
    ...orAny(config ? viewsNamedIn(config).map(({ space }) => space) : []).map((space) => ({
      acl: "dataModelsAcl",
      actions: ["READ"],
      space,
    })),
    ...orAny(nodeSpaces).flatMap((space) =>
      [["READ"], ["WRITE_PROPERTIES", "WRITE"]].map((actions) => ({ acl: "dataModelInstancesAcl", actions, space })),
    ),
    ...tables.flatMap((table) => ["READ", "WRITE"].map((action) => ({ acl: "rawAcl", actions: [action], table }))),
    ...(usesAgent ? ["READ", "RUN"].map((action) => ({ acl: "agentsAcl", actions: [action] })) : []),
  ];
}

async function checkModel(call: Call, config: Config): Promise<{ name: string; usage: Usage }> {
  const model = modelFor(call, config);
  const problems = (await model.check?.(call.budget.asking.signal)) ?? [];
  if (problems.length > 0) throw new ConfigError(problems);
  const gateway = openGateway(call, { config, model });
  await gateway.probe();
  return { name: model.name, usage: gateway.usage };
}
