import { memoryTrainingStore } from "../dataset/training/store.js";
import type { EvalConfig } from "../eval/candidate.js";
import { evaluate as score } from "../eval/evaluate.js";
import { EVALUATION_SECONDS, learningFrom, samplingOf } from "../eval/settings.js";
import { addUsage } from "../models/limits/usage.js";
import { operate } from "../run/operation.js";
import type { CsvConfig } from "../table/config.js";
import { TableDataset } from "../table/dataset.js";
import { NO_HISTORY } from "../table/history/history.js";
import { inputTableOf } from "../table/input.js";
import { readConfig, withCodes, withHost } from "./host.js";
import { evalSettingsIn } from "./options.js";
import { tableOf } from "./table.js";
import type { EvaluateOptions, EvaluateResult } from "./types.js";

/** Scores a config against the values that the records already have, as the command `eval` does for a file. */
export function evaluate(records: readonly object[], options: EvaluateOptions): Promise<EvaluateResult> {
  return withCodes(() => {
    const sampling = samplingOf(evalSettingsIn(options));
    const names = options.compare === undefined ? (["config"] as const) : (["config", "compare"] as const);
    const configs = names.map((name) => readConfig(name, options[name]));
    const { sources, listings } = sampling.labelling;
    const { table, warnings } = tableOf(records, configs, [
      ...sources.values(),
      ...listings.map(({ source }) => source),
    ]);
    return withHost(options, configs, warnings, async (host): Promise<EvaluateResult> => {
      const evalConfigOf = (config: CsvConfig, index: number): EvalConfig => ({
        name: names[index] as string,
        open: (use) =>
          operate({ maxRuntimeSeconds: EVALUATION_SECONDS }, host.options, async (call) => {
            const properties = learningFrom(config.properties, sampling.labelling);
            const input = await inputTableOf(call, table, { ...config, properties }, host);
            return use({
              call,
              pipeline: input.pipeline,
              data: new TableDataset(input, NO_HISTORY, memoryTrainingStore()),
            });
          }),
      });
      const report = await score(configs.map(evalConfigOf), sampling, host.progress);
      return {
        status: report.stopped === undefined ? "success" : "failure",
        seed: sampling.seed,
        ...report,
        usage: report.configs.map(({ usage }) => usage).reduce((sum, usage) => addUsage(sum, usage)),
        warnings: [...host.warnings],
      };
    });
  });
}
