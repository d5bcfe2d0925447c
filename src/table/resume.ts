import { isoTime } from "../base/clock.js";
import { lookUp } from "../base/data.js";
import { Stopped } from "../base/errors.js";
import { sleep } from "../base/waiting.js";
import type { Spent } from "../models/limits/spending.js";
import type { Call } from "../run/call.js";
import type { Pipeline } from "../run/pipeline.js";
import { noEdits } from "./edits/placing.js";
import { Output } from "./output.js";
import type { Places } from "./places.js";
import { AnswersFile, type Notes } from "./store/answers-file.js";
import type { WrittenRow } from "./store/editions.js";
import { format1Definitions } from "./store/format-1.js";
import { type InputTable, surveyOf, targetsOf } from "./survey.js";

/** At least; the rest is left to chance, so that two who wait do not keep meeting. */
const BUSY_WAIT_MS = 500;
const BUSY_PATIENCE_MINUTES = 20;

/** Waits for another run on the same output to end. Throws `Stopped` if it does not, or on Ctrl-C. */
export function openAnswers(
  call: Call,
  { answers, output, mode }: Places,
  note: (text: string) => void,
): Promise<AnswersFile> {
  const { clock, options } = call;
  const { signal = new AbortController().signal } = options;
  let giveUpAtMs: number | undefined;
  return AnswersFile.open(answers, mode, async () => {
    if (giveUpAtMs === undefined) note(`Another run is writing ${output.name}. Waiting for it to end.`);
    giveUpAtMs ??= clock.now() + BUSY_PATIENCE_MINUTES * 60_000;
    await sleep(clock, BUSY_WAIT_MS * (1 + clock.random()), signal).catch(() => undefined);
    if (signal.aborted || clock.now() >= giveUpAtMs) throw new Stopped("busy", `another run is writing ${output.name}`);
  });
}

/** Applies what has changed in the config since the last run. Returns what the month has cost so far. */
export function beginRun(
  { log, clock }: Call,
  { config, plan, model }: Pipeline,
  file: AnswersFile,
): Spent & { month: string } {
  const last = file.notes;
  const { configVersion = last.configVersion, onDefinitionChange } = config.stateStore;
  const month = isoTime(clock.now()).slice(0, 7);
  const spent = last.spent?.month === month ? last.spent : { month, modelCalls: 0, tokens: 0 };
  const definitions = Object.fromEntries(plan.rules.map(({ name, definition }) => [name, definition]));
  const former = format1Definitions(plan, model.name);
  file.notes = { configVersion, definitions, spent };
  file.migrateDefinitions(former);
  if (last.configVersion !== undefined && last.configVersion !== configVersion) {
    log.info(`Starting over (config_version_change:${last.configVersion}->${configVersion}).`);
    file.forgetAnswers();
    return spent;
  }
  file.write();
  const changed = plan.rules.filter(
    ({ name, definition }) =>
      ![undefined, definition, ...(lookUp(former, name) ?? [])].includes(lookUp(last.definitions, name)),
  );
  const what = `The prompt, model, description or type of ${changed.map(({ name }) => name).join(", ")} changed`;
  if (changed.length > 0 && onDefinitionChange === "reextract") log.info(`${what}: asking again.`);
  else if (changed.length > 0) {
    log.warn(`${what}. Existing answers stay. To ask again, set stateStore.onDefinitionChange to reextract.`);
  }
  return spent;
}

/** A definition covers the model, which the last run may have had from `--model` or from its environment. */
export function asLastRun(pipeline: Pipeline, { definitions }: Notes): Pipeline {
  const rules = pipeline.plan.rules.map((rule) => ({
    ...rule,
    definition: lookUp(definitions, rule.name) ?? rule.definition,
  }));
  return { ...pipeline, plan: { ...pipeline.plan, rules } };
}

/** Format 1 kept no record of its output. This works out what it wrote, so that corrections in it can be found. */
export async function recordFormat1Output(input: InputTable, file: AnswersFile, isInputOurs: boolean): Promise<void> {
  const survey = await surveyOf(input, () => false);
  const output = new Output({
    ...{ input, survey, isInputUnrecorded: isInputOurs },
    edits: noEdits(),
    store: file,
    answerIn: (state, { name }) => lookUp(state?.answers, name),
  });
  await output.addErrorColumnIfNeeded(false);
  // The input may have changed since. Unless its cell is one to overwrite, it counts as the newer word.
  const targets = targetsOf(input);
  const overwritten = output.shape.targets.filter((_, index) => targets[index]?.rule.mode === "overwrite");
  const doubted = ({ given, ...row }: WrittenRow): WrittenRow => ({
    ...row,
    given: Object.fromEntries(overwritten.map(({ column }) => [column, given?.[column] ?? ""])),
  });
  async function* batches(): AsyncGenerator<{ written: WrittenRow[] }> {
    for await (const rows of output.batches())
      yield { written: rows.map(({ written }) => (isInputOurs ? written : doubted(written))) };
  }
  for await (const _ of file.editions.record(output.shape, batches()));
}
