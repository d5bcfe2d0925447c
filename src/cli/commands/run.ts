import { Option } from "commander";
import { payloadFromText } from "../../base/config/payload.js";
import { isPlainObject } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { costLines } from "../../models/limits/cost-text.js";
import { drain } from "../../pipeline/operate/drain/drain.js";
import { invoke } from "../../pipeline/operate/drain/invoke.js";
import type { Totals } from "../../run/totals.js";
import type { Result } from "../../run/types.js";
import type { CommandSpec } from "../command.js";
import { connect } from "../connect.js";
import { collecting } from "../operator-options.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import type { CommandResult } from "../session.js";
import { counted, formatDuration, formatNumber } from "../terminal/format.js";

const SEVERAL_RUNS = 'That took several runs: "undo last" takes back one, and "undo --since TIME" all of them.';

export const command: CommandSpec<ProjectFlags & { payload?: string[]; untilDone?: boolean }> = {
  examples: ["run --local", "run --config config.yaml --until-done", "run --payload resetState=true --json"],
  options: [
    new Option("--payload <json>", "the function's payload, as JSON or as KEY=VALUE; repeatable").argParser(
      collecting(String),
    ),
    new Option("--until-done", "run again and again until the backlog is drained"),
    ...projectOptions(),
  ],
  async run(session, flags) {
    const given = Object.fromEntries(flags.payload?.flatMap(readPayload) ?? []);
    const { payload, ...rest } = await connect(session, flags);
    const pipeline = flags.pipeline === undefined ? {} : { ExtractionPipelineExtId: flags.pipeline };
    const level = flags.logLevel && { logLevel: flags.logLevel };
    const invocation = { payload: { ...payload, ...given, ...pipeline, ...level }, ...rest };
    if (!flags.untilDone) return commandResultOf(await invoke(invocation), []);
    const totals = await drain(invocation, session.terminal);
    return commandResultOf(totals, totals.calls > 1 ? [describeTotals(totals), SEVERAL_RUNS] : []);
  },
};

function readPayload(text: string): [string, unknown][] {
  const payload = payloadFromText(text, "--payload");
  if (isPlainObject(payload)) return Object.entries(payload);
  throw new ExtractorError(
    "--payload is not an object. Give a JSON object, or pairs such as --payload resetState=true.",
  );
}

function commandResultOf(result: Result, more: string[]): CommandResult {
  const checks = (result.checks ?? []).map(({ name, ok, detail }) => `${ok ? "ok    " : "FAILED"} ${name}: ${detail}`);
  const verdict = `Run ${result.runId}: ${result.status} (${result.stopReason})`;
  const text = [verdict, result.message, ...more, ...costLines(result), ...checks].join("\n");
  return { json: result, text, ok: result.status === "success" };
}

function describeTotals(totals: Totals): string {
  const { calls, processed, updated, failed, asked, usage, durationMs } = totals;
  return (
    `In ${counted(calls, "run")} and ${formatDuration(durationMs)}: ${counted(processed, "record")} processed, ` +
    `${formatNumber(updated)} updated, ${formatNumber(failed)} failed; ` +
    `the model was asked about ${formatNumber(asked)}, in ${counted(usage.modelCalls, "request")}.`
  );
}
