import type { Config } from "../../base/config/schema.js";
import { ConfigError } from "../../base/errors.js";
import type { View } from "../../cdf/types.js";
import { readViews } from "../../cdf/views.js";
import { Findings } from "../../extract/plan/findings.js";
import type { Call } from "../../run/call.js";
import { loadConfig, loadPipeline, type Pipeline } from "../../run/pipeline.js";
import { contextOf } from "../run/context.js";
import { metadataStoreFor, viewStore } from "../run/store.js";
import type { RunContext } from "../select/context.js";
import { History } from "../state/history.js";
import type { MetadataRows } from "../state/metadata-store.js";
import type { Store } from "../state/store.js";

export const STORE_IS_OFF =
  "The state store is off (stateStore.enabled: false), so runs keep no cursor, answers, failures or history. " +
  "Turn it on to have them.";

/** A pipeline and its state, as the next run would find them. */
export interface PipelineState {
  pipeline: Pipeline;
  store: Store & { stored: MetadataRows };
  context: RunContext;
}

export interface Views {
  source: View;
  target: View;
}

/** `onUnavailable: continue` is for runs. An operator must not take state that cannot be read for none. */
export async function strictConfig(call: Call): Promise<Config> {
  const config = await loadConfig(call);
  return { ...config, stateStore: { ...config.stateStore, onUnavailable: "fail" } };
}

export async function strictPipeline(call: Call): Promise<Pipeline> {
  return loadPipeline(call, await withModelOfRuns(call, await strictConfig(call)), { checksModel: false });
}

/** Answers, checks and audits belong to a model. Where the runs take its name from OPENAI_MODEL, the last one tells it. */
async function withModelOfRuns(call: Call, config: Config): Promise<Config> {
  if (config.llm?.provider !== "openai" || config.llm.model) return config;
  const [last] = await new History(metadataStoreFor(call, { config }).tables).calls(call.cdf());
  const model = call.env.OPENAI_MODEL?.trim() || /^openai\/(.+)/.exec(last?.model ?? "")?.[1];
  return { ...config, llm: { ...config.llm, model } };
}

/** Writes nothing, takes no lease and needs no model key. */
export async function readPipelineState(call: Call): Promise<PipelineState> {
  const pipeline = await strictPipeline(call);
  const store = await viewStore(call, pipeline);
  return { pipeline, store, context: contextOf(call, pipeline, store) };
}

/** Why the next run will begin a new generation, if it will. */
export function comingReset({ stored, metadata }: PipelineState["store"]): string | null {
  const generation = stored.metadata?.generation;
  return generation && generation !== metadata.generation ? metadata.reset_reason : null;
}

/** With all their properties, where a plan keeps only those that the config names. */
export async function viewsOf(call: Call, { view, targetView }: Pick<Config, "view" | "targetView">): Promise<Views> {
  const findings = new Findings(await readViews(call.cdf(), [view, targetView ?? view]), []);
  const source = findings.view("view", view);
  const target = targetView ? findings.view("targetView", targetView) : source;
  if (!source || !target) throw new ConfigError(findings.problems);
  return { source, target };
}
