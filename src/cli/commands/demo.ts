import { Option } from "commander";
import { type Demo, type DemoResult, demoResults, loadDemo } from "../../cdf/emulator/load/demo.js";
import { aimedAt } from "../../cdf/emulator/load/open.js";
import { asOnlyWorker } from "../../cdf/emulator/load/pipeline.js";
import { describeLlm } from "../../models/default-model.js";
import { drain } from "../../pipeline/operate/drain/drain.js";
import type { Totals } from "../../run/totals.js";
import type { CommandSpec } from "../command.js";
import { invocationOf, openProject } from "../connect.js";
import { environmentOptions, localArgument, localOption, type ProjectFlags, projectFile } from "../options.js";
import { counted, formatDuration, formatValue } from "../terminal/format.js";
import { table } from "../terminal/table.js";

export const command: CommandSpec<ProjectFlags & { model?: string }> = {
  examples: ["demo", "demo --model gpt-6-sol"],
  options: [
    new Option(
      "--model <name>",
      "the endpoint's model if OPENAI_API_KEY or OPENAI_BASE_URL is set, or else a local one",
    ),
    localOption("the local project's file"),
    ...environmentOptions(),
  ],
  async run(session, flags) {
    const env = session.environment(flags);
    const opened = await openProject(session, projectFile(flags));
    const sample = await loadDemo(session.io.cwd, opened, env, flags.model);
    const { config, records } = sample;
    session.terminal.note(
      `${counted(records.length, "synthetic work order")}, read by ${describeLlm(config.llm ?? {})}.`,
    );
    const invocation = invocationOf(session, { logLevel: "WARNING", ...flags }, aimedAt(opened, env));
    const totals = await asOnlyWorker(opened, config.stateStore, () => drain(invocation, session.terminal));
    const shown = await demoResults(opened.cdf, sample);
    const ok = totals.status === "success";
    const text = [
      resultTable(shown, session.width),
      "",
      ...summary(totals, shown),
      ...(ok ? nextSteps(sample, flags) : [totals.message]),
    ];
    return { json: { ...totals, file: sample.file, records: shown }, text: text.join("\n"), ok };
  },
};

function resultTable(shown: DemoResult[], width: number): string {
  const valueLines = ({ values, faults }: DemoResult): string[] => [
    ...Object.entries(values).map(([name, value]) => `${name}: ${formatValue(value)}`),
    ...Object.entries(faults).map(([name, { message }]) => `${name} failed: ${message}`),
  ];
  const rows = shown.map((each) => [each.externalId, each.text, valueLines(each).join("\n")]);
  return table(["Work order", "Text", "Extracted"], rows, Math.min(width, 110));
}

function summary({ asked, durationMs }: Totals, shown: DemoResult[]): string[] {
  const failed = shown.filter(({ faults }) => Object.keys(faults).length > 0).length;
  return [
    `The model was asked about ${asked} of ${counted(shown.length, "record")} (${formatDuration(durationMs)}).`,
    ...(failed > 0 ? [`${counted(failed, "record")} failed, and will be tried again.`] : []),
  ];
}

function nextSteps({ file }: Demo, flags: ProjectFlags): string[] {
  return [
    `Run it again, and it asks nothing. Edit a text in ${file}, and it asks about that one.`,
    `The other commands work on this project too, as in: npx ai-extractor status${localArgument({ local: true, ...flags })}`,
  ];
}
