import { InvalidArgumentError, Option } from "commander";
import type { Config } from "../../base/config/schema.js";
import { ExtractorError } from "../../base/errors.js";
import { type Labelling, TEXT_MATCHES } from "../../eval/scoring/types.js";
import { EVAL_DEFAULTS, type EvalSettings, MOST_MISSES, MOST_SAMPLED } from "../../eval/settings.js";
import type { TableFormat } from "../../table/formats/table.js";
import { yesOption } from "../operator-options.js";
import {
  type LearnFromFlags,
  learnFromOption,
  type ProjectFlags,
  projectOptions,
  tableOptions,
  wholeNumberBetween,
} from "../options.js";

export interface EvalFlags extends EvalSettings, ProjectFlags, LearnFromFlags, TableFormat {
  compare?: string;
  model?: string;
  perPrompt?: number;
}

export function evalOptions(): Option[] {
  const whole = (flags: string, help: string, min: number, max: number): Option =>
    new Option(flags, help).argParser(wholeNumberBetween(min, max));
  const repeatable = <T>(flags: string, help: string, parse: (text: string) => T[]): Option =>
    new Option(flags, `${help} (repeatable)`).argParser((text, earlier: T[] = []) => [...earlier, ...parse(text)]);
  return [
    new Option("--compare <file>", "a second config, scored on the same records"),
    new Option("--model <name>", "the model, in place of the config's"),
    whole("--per-prompt <n>", "records in one prompt, in place of processing.llmBatchSize", 1, 50),
    whole("--sample <n>", "how many records to score (default: all of a CSV, 200 of a view)", 1, MOST_SAMPLED),
    whole("--seed <n>", "the same seed gives the same sample", 0, 2 ** 32).default(EVAL_DEFAULTS.seed),
    repeatable("--label <property=name>", "the column or property that holds a property's labels", labelSource),
    repeatable("--blank-is-none <properties>", 'a blank label means no value, not "unlabelled"; or all', namesIn),
    repeatable("--none <word>", "a label or answer that means no value, such as NotStated", (word) => [word]),
    repeatable("--listed-in <name[=properties]>", "score a property only where this column lists it", listing),
    new Option("--text-match <rule>", "when free text counts as right")
      .choices(TEXT_MATCHES)
      .default(EVAL_DEFAULTS.textMatch),
    new Option("--tolerance <percent>", "how far a number may be from its label (default: 0)").argParser(percentage),
    whole("--misses <n>", "how many of the worst misses to show, with their text", 0, MOST_MISSES).default(
      EVAL_DEFAULTS.misses,
    ),
    yesOption("download the local model if no other is named"),
    learnFromOption(),
    ...tableOptions(),
    ...projectOptions(),
  ];
}

/** The config's `processing`, with `--per-prompt`. */
export function processingWith(
  { perPrompt }: EvalFlags,
  { prompt, processing }: Pick<Config, "prompt" | "processing">,
  name: string,
): Config["processing"] {
  if (prompt.template && (perPrompt ?? 1) > 1) {
    throw new ExtractorError(`${name} has a prompt.template, which takes one record a prompt. Leave out --per-prompt.`);
  }
  return { ...processing, llmBatchSize: perPrompt ?? processing.llmBatchSize };
}

function namesIn(text: string): string[] {
  return text.split(",").map((name) => name.trim());
}

function labelSource(text: string): [string, string][] {
  const [, property, source] = /^(.+?)=(.+)$/s.exec(text) ?? [];
  if (property && source) return [[property.trim(), source.trim()]];
  throw new InvalidArgumentError("Give PROPERTY=NAME, such as aiDiscipline=discipline.");
}

function listing(text: string): Labelling["listings"] {
  const [, source, properties] = /^([^=]+)(?:=(.+))?$/s.exec(text) ?? [];
  if (source)
    return [{ source: source.trim(), properties: properties === undefined ? undefined : namesIn(properties) }];
  throw new InvalidArgumentError("Give NAME, or NAME=PROPERTY,PROPERTY to limit only those.");
}

function percentage(text: string): number {
  const percent = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (percent <= 100) return percent / 100;
  throw new InvalidArgumentError("Give a percentage from 0 to 100, such as 0.5.");
}
