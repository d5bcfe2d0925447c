import type { Config } from "../../base/config/schema.js";
import { ConfigError, ExtractorError } from "../../base/errors.js";
import type { Cdf } from "../../cdf/client.js";
import { viewName } from "../../cdf/ids.js";
import { NodeReader, type Selection } from "../../cdf/queries.js";
import { choicesOf } from "../../extract/values/choices.js";
import { FEWEST_LABELS } from "../../learn/index.js";
import { hasModel } from "../../models/create.js";
import { ModelGateway } from "../../models/gateway.js";
import type { Usage } from "../../models/model.js";
import type { Call } from "../../run/call.js";
import { hostOf, loadConfig, loadPipeline, modelFor } from "../../run/pipeline.js";
import { type CallOutcome, explain } from "../../run/result.js";
import type { Check } from "../../run/types.js";
import { checkAccess } from "./access.js";
import {
  checkFeeds,
  checkFiles,
  checkShown,
  checkSpaces,
  lookupViews,
  relatedViews,
  SAMPLE_NODES,
} from "./read-checks.js";
import { metadataStoreFor } from "./store.js";

const OLDEST_NODE = [20, 19] as const;

/** Checks everything that a run needs, and writes nothing. It costs one trivial model request, if there is a model. */
export async function selfTest(call: Call): Promise<CallOutcome> {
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
    call.log.warn(
      "No node in processing.spaces has the text and matches processing.filters, or this identity lacks dataModelInstancesAcl READ on their spaces.",
    );
  if (cdf && pipeline && page) {
    const [{ plan }, { log }] = [pipeline, call];
    const [lookups, relations] = [lookupViews(plan), relatedViews(plan)];
    const follow = (): Promise<string> =>
      plan.related.withFileVersions(cdf, page.nodes).then(() => checkShown(cdf, "related", relations, log));
    await check("spaces", () => checkSpaces(cdf, pipeline.config, page.nodes, log), String);
    await check("changes", () => checkFeeds(cdf, pipeline, log), String);
    if (lookups.length > 0) await check("lookups", () => checkShown(cdf, "lookup", lookups, log), String);
    if (relations.length > 0) await check("relations", follow, String);
    if (plan.related.hasFiles) await check("files", () => checkFiles(cdf, plan, page.nodes, log), String);
  }
  const labelled = pipeline?.plan.labelled;
  const hasNames = pipeline?.plan.rules.every(({ learning, field }) => !learning || choicesOf(field)) === true;
  if (cdf && config && labelled)
    await check("labels", () => checkLabels(cdf, labelled, hasModel(config) || hasNames), String);
  if (pipeline?.readUnits) await check("units", pipeline.readUnits, () => "known");
  const spaces = [...new Set(page?.nodes.map(({ space }) => space))];
  if (cdf) await check("access", () => checkAccess(call, config, spaces, pipeline?.plan.related.relations), String);
  if (cdf && config?.stateStore.enabled) {
    await check(
      "state",
      () => metadataStoreFor(call, { config }).metadataStore.read(cdf),
      ({ metadata }) => (metadata ? "readable" : "none yet"),
    );
  }
  const model =
    config &&
    (await check(
      "model",
      () => checkModel(call, config),
      ({ name }) => (hasModel(config) ? `${name} answers` : "none is needed"),
    ));

  const failed = checks.filter(({ ok }) => !ok).map(({ name, detail }) => `\n- ${name}: ${detail}`);
  if (failed.length > 0)
    return {
      checks,
      usage: model?.usage,
      stopCause: new ExtractorError(`The self-test failed.${failed.join("")}`, { code: "self_test_failed" }),
    };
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

/** Whose values they are, only reading them all can tell. */
async function checkLabels(cdf: Cdf, labelled: Selection, hasFallback: boolean): Promise<string> {
  const { nodes, isShort } = await new NodeReader(cdf, SAMPLE_NODES).page("query", labelled, undefined);
  if (nodes.length >= FEWEST_LABELS || hasFallback)
    return `${isShort ? "" : "at least "}${nodes.length} records have a value`;
  throw new ExtractorError(
    `${nodes.length} records have a value to learn from, and it takes ${FEWEST_LABELS}. Code more, check learnFrom, or name a model in llm.provider.`,
  );
}

async function checkModel(call: Call, config: Config): Promise<{ name: string; usage: Usage }> {
  const model = modelFor(call, config);
  const problems = (await model.check?.(call.budget.asking.signal)) ?? [];
  if (problems.length > 0) throw new ConfigError(problems);
  const gateway = new ModelGateway({ ...hostOf(call), config, model });
  if (hasModel(config)) await gateway.probe();
  return { name: model.name, usage: gateway.usage };
}
