import type { Config } from "../../base/config/schema.js";
import { ExtractorError } from "../../base/errors.js";
import type { EvalConfig } from "../../eval/candidate.js";
import type { Labelling } from "../../eval/scoring/types.js";
import { EVALUATION_SECONDS, learningFrom } from "../../eval/settings.js";
import { ViewDataset } from "../../pipeline/learning/dataset.js";
import { viewStore } from "../../pipeline/run/store.js";
import { operate } from "../../run/operation.js";
import { loadConfig, loadPipeline } from "../../run/pipeline.js";
import { connect, readConfigFile } from "../connect.js";
import type { Session } from "../session.js";
import { type EvalFlags, processingWith } from "./flags.js";

/** The pipeline's config, and the one in `--compare`, each on its view. */
export async function viewConfigs(session: Session, flags: EvalFlags, labelling: Labelling): Promise<EvalConfig[]> {
  const { payload, options } = await connect(session, flags);
  const evalConfig = (name: string, config = options.config): EvalConfig => ({
    name,
    open: (use) =>
      operate({ ...payload, maxRuntimeSeconds: EVALUATION_SECONDS }, { ...options, config }, async (call) => {
        const pipeline = await loadPipeline(call, withFlags(await loadConfig(call), name, flags, labelling));
        return use({ call, pipeline, data: new ViewDataset(call, pipeline, await viewStore(call, pipeline)) });
      }),
  });
  const first = evalConfig(flags.config ?? payload.ExtractionPipelineExtId);
  return flags.compare === undefined
    ? [first]
    : [first, evalConfig(flags.compare, readConfigFile(session, flags.compare))];
}

function withFlags(config: Config, name: string, flags: EvalFlags, labelling: Labelling): Config {
  const { model } = flags;
  if (model !== undefined && (config.llm?.provider ?? "agent") === "agent") {
    throw new ExtractorError(`${name} uses an agent, which has a model of its own. Set llm.provider to use --model.`);
  }
  const { properties } = config.extraction;
  return {
    ...config,
    extraction: { ...config.extraction, properties: properties && learningFrom(properties, labelling) },
    llm: model === undefined ? config.llm : { ...config.llm, model },
    processing: processingWith(flags, config, name),
    // Without the state, our own values would be scored as labels.
    stateStore: { ...config.stateStore, onUnavailable: "fail" },
  };
}
