import { Argument } from "commander";
import { evaluate } from "../../eval/evaluate.js";
import { samplingOf } from "../../eval/settings.js";
import type { CommandSpec } from "../command.js";
import { fileConfigs } from "../eval/file.js";
import { type EvalFlags, evalOptions } from "../eval/flags.js";
import { describeReport } from "../eval/print.js";
import { viewConfigs } from "../eval/view.js";
import { checkLearnFrom } from "../options.js";

export const command: CommandSpec<EvalFlags> = {
  examples: [
    "eval labelled.csv --config config.yaml",
    "eval labelled.csv --config config.yaml --compare new.yaml --sample 100 --seed 7",
    "eval --label aiDiscipline=discipline --sample 200",
  ],
  arguments: [new Argument("[file]", "a CSV with texts and their right values (default: sample the pipeline's view)")],
  options: evalOptions(),
  async run(session, flags, [file]) {
    checkLearnFrom(flags, file);
    const sampling = samplingOf(flags);
    const { labelling, seed } = sampling;
    const evalConfigs = await (file === undefined
      ? viewConfigs(session, flags, labelling)
      : fileConfigs(session, flags, labelling, file));
    const report = await evaluate(evalConfigs, sampling, (...progress) => session.terminal.progress(...progress));
    const ok = report.stopped === undefined;
    const json = { status: ok ? "success" : "failure", seed, ...report };
    return { json, text: describeReport(report, seed, session.width), ok };
  },
};
