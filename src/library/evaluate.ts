import { DEFAULT_PIPELINE } from "../base/config/payload.js";
import { fileEvaluation } from "../eval/csv-evaluation.js";
import { evaluate as score } from "../eval/evaluate.js";
import { drawOf } from "../eval/settings.js";
import { addUsage } from "../models/limits/usage.js";
import { readConfig, withCodes, withHost } from "./host.js";
import { evalSettingsIn } from "./options.js";
import { tableOf } from "./table.js";
import type { EvaluateOptions, EvaluateResult } from "./types.js";

/** Scores a config against the values that the records already have, as the command `eval` does for a file. */
export function evaluate(records: readonly object[], options: EvaluateOptions): Promise<EvaluateResult> {
  return withCodes(() => {
    const settings = evalSettingsIn(options);
    const draw = drawOf(settings);
    const names = options.compare === undefined ? (["config"] as const) : (["config", "compare"] as const);
    const configs = names.map((name) => readConfig(name, options[name]));
    const { sources, listings } = draw.labelling;
    const { table, warnings } = tableOf(records, configs, [
      ...sources.values(),
      ...listings.map(({ source }) => source),
    ]);
    return withHost(options, configs, warnings, async (host): Promise<EvaluateResult> => {
      const invocation = { payload: { ExtractionPipelineExtId: DEFAULT_PIPELINE }, options: host.options };
      const report = await score({
        ...fileEvaluation(invocation, { table, configs, names: [...names], note: host.note }, draw),
        matching: draw.matching,
        misses: settings.misses,
        onProgress: host.progress,
      });
      return {
        status: report.stopped === undefined ? "success" : "failure",
        seed: draw.seed,
        ...report,
        usage: report.configs.map(({ usage }) => usage).reduce((sum, usage) => addUsage(sum, usage)),
        warnings: [...host.warnings],
      };
    });
  });
}
