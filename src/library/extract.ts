import { codeOf } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { memoryTrainingStore } from "../dataset/training/store.js";
import type { Call } from "../run/call.js";
import { operate } from "../run/operation.js";
import { explain, resultOf } from "../run/result.js";
import { Answering } from "../table/answering.js";
import { TableDataset } from "../table/dataset.js";
import { NO_HISTORY } from "../table/history/history.js";
import { inputTableOf } from "../table/input.js";
import { type InputTable, targetsOf } from "../table/input-table.js";
import { Output } from "../table/output.js";
import { answerFor } from "../table/records.js";
import { scanInput } from "../table/scan.js";
import { AnswersInMemory } from "./answers.js";
import { type LibraryHost, readConfig, withCodes, withHost } from "./host.js";
import { checkExtractOptions } from "./options.js";
import { recordReader } from "./record.js";
import { tableOf } from "./table.js";
import type { ExtractedRecord, ExtractOptions, ExtractResult } from "./types.js";

const A_DAY = { maxRuntimeSeconds: 86_400 };

/**
 * Gives each record's values, as the command `extract` does for a file's rows. Records that have a value train. It
 * rejects only if nothing was answered: after a cap, an abort or an outage it resolves with what is done.
 */
export function extract<Values = Record<string, Json>>(
  records: readonly object[],
  options: ExtractOptions,
): Promise<ExtractResult<Values>> {
  return withCodes(() => {
    checkExtractOptions(options);
    const config = readConfig("config", options.config);
    const { table, warnings } = tableOf(records, [config]);
    return withHost(options, [config], warnings, (host) =>
      operate(A_DAY, host.options, async (call) => {
        const input = await inputTableOf(call, table, config, host);
        return (await extractFrom(call, input, host)) as ExtractResult<Values>;
      }),
    );
  });
}

async function extractFrom(call: Call, input: InputTable, host: LibraryHost): Promise<ExtractResult> {
  const { pipeline } = input;
  const scan = await scanInput(input, NO_HISTORY);
  const store = new AnswersInMemory(scan.keys);
  const outcome = await new Answering({
    ...{ call, pipeline, store },
    spentThisMonth: { modelCalls: 0, tokens: 0 },
    dataset: scan.rowCount > 0 ? new TableDataset(input, NO_HISTORY, memoryTrainingStore()) : undefined,
    failuresLocation: "each record's errors",
    onProgress: host.progress,
  }).run(scan);

  const { stopCause } = outcome;
  const { processed, message, retryable, usage, learning, ...verdict } = resultOf(call, outcome);
  if (verdict.stopReason === "error" && processed === 0) throw stopCause;
  const code = stopCause === undefined ? verdict.code : codeOf(stopCause, call.options.signal);

  const output = new Output({
    ...{ input, scan, store, history: NO_HISTORY },
    answerIn: (state, rule) => answerFor(pipeline, rule, state),
  });
  const why = stopCause === undefined ? "" : ` ${call.log.scrub(explain(call, stopCause))}`;
  const recordOf = recordReader(input, scan, { code: code ?? "unexpected", message: `Not extracted:${why}` });
  const records: ExtractedRecord[] = [];
  for await (const rows of output.batches()) records.push(...rows.map(recordOf));
  const headers = new Map(targetsOf(input).map(({ rule, header }) => [rule.name, header]));
  return {
    records,
    usage,
    status: code ? "failure" : "success",
    ...(code && { code }),
    message,
    retryable,
    warnings: [...host.warnings],
    ...(learning && {
      learning: learning.map((each) => ({ ...each, property: headers.get(each.property) ?? each.property })),
    }),
  };
}
