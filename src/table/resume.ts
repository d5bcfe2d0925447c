import { isoTime } from "../base/clock.js";
import { lookUp } from "../base/data.js";
import { Stopped } from "../base/errors.js";
import { type NamedFile, statOf } from "../base/files/replace.js";
import { sleep } from "../base/waiting.js";
import { formerRules } from "../extract/plan/definition.js";
import type { Spent } from "../models/limits/spending.js";
import type { Call } from "../run/call.js";
import type { Pipeline } from "../run/pipeline.js";
import type { JobFiles } from "./job-files.js";
import { populationOf } from "./population.js";
import { machineAnswer, type TextState } from "./records.js";
import type { InputScan } from "./scan.js";
import { AnswersFile, type Notes } from "./store/answers-file.js";

/** At least; the rest is left to chance, so that two who wait do not keep meeting. */
const BUSY_WAIT_MS = 500;
const BUSY_LIMIT_MINUTES = 20;
const POPULATIONS_KEPT = 50;

export function openAnswers(
  call: Call,
  { answers, output, decisions, mode }: JobFiles,
  note: (text: string) => void,
): Promise<AnswersFile> {
  // The trained model has words of each export that has decisions.
  const allowed = mode & Number(statOf(decisions)?.mode ?? 0o666n);
  return AnswersFile.open(answers, allowed, waitFor(output, call, note));
}

/** Each call waits a moment for another run on that output. It throws `Stopped` after too long, or on Ctrl-C. */
export function waitFor(
  { name }: NamedFile,
  call: Call,
  note = (text: string) => call.log.warn(text),
): () => Promise<void> {
  const { clock, options } = call;
  const { signal = new AbortController().signal } = options;
  let giveUpAtMs: number | undefined;
  return async () => {
    if (giveUpAtMs === undefined) note(`Another run is writing ${name}. Waiting for it to end.`);
    giveUpAtMs ??= clock.now() + BUSY_LIMIT_MINUTES * 60_000;
    await sleep(clock, BUSY_WAIT_MS * (1 + clock.random()), signal).catch(() => undefined);
    if (signal.aborted || clock.now() >= giveUpAtMs) throw new Stopped("busy", `another run is writing ${name}`);
  };
}

/** Applies what has changed in the config since the last run. Returns what the month has cost so far. */
export function beginRun(call: Call, pipeline: Pipeline, file: AnswersFile): Spent & { month: string } {
  const { previewed = {} } = file.notes;
  const spent = spentThisMonth(call, file.notes);
  applyConfig(call, pipeline, file, spent);
  const states = file.read(Object.keys(previewed));
  file.write(
    new Map(Object.entries(previewed).map(([key, own]) => [key, withPreviewed(pipeline, states.get(key), own)])),
  );
  return spent;
}

export function spentThisMonth({ clock }: Call, { spent }: Notes): Spent & { month: string } {
  const month = isoTime(clock.now()).slice(0, 7);
  return spent?.month === month ? spent : { month, modelCalls: 0, tokens: 0 };
}

/** A preview's answer counts only under the definition that it was given for, so trying a draft leaves no trace. */
export function withPreviewed(pipeline: Pipeline, state?: TextState, previewed?: TextState["answers"]): TextState {
  const answers = { ...state?.answers };
  for (const rule of pipeline.plan.rules) {
    const answer = lookUp(previewed, rule.name);
    if (answer?.definition === rule.definition && !machineAnswer(pipeline, rule, state)) answers[rule.name] = answer;
  }
  return { ...state, answers };
}

function applyConfig({ log }: Call, pipeline: Pipeline, file: AnswersFile, spent: Notes["spent"]): void {
  const { config, plan } = pipeline;
  const last = file.notes;
  const { configVersion = last.configVersion, onDefinitionChange } = config.stateStore;
  const definitions = Object.fromEntries(plan.rules.map(({ name, definition }) => [name, definition]));
  const former = formerDefinitionsOf(pipeline);
  file.notes = {
    ...last,
    configVersion,
    definitions,
    spent,
    isOutputUnrecorded: undefined,
    previewed: undefined,
    finished: undefined,
  };
  file.migrateDefinitions(former);
  if (last.configVersion !== undefined && last.configVersion !== configVersion) {
    log.info(`Starting over (config_version_change:${last.configVersion}->${configVersion}).`);
    file.forgetAnswers();
    return;
  }
  const changed = plan.rules.filter(
    ({ name, definition }) =>
      ![undefined, definition, ...(lookUp(former, name) ?? [])].includes(lookUp(last.definitions, name)),
  );
  const what = `The prompt, model, description or type of ${changed.map(({ name }) => name).join(", ")} changed`;
  if (changed.length > 0 && onDefinitionChange === "reextract") log.info(`${what}: asking again.`);
  else if (changed.length > 0) {
    log.warn(`${what}. Existing answers stay. To ask again, set stateStore.onDefinitionChange to reextract.`);
  }
}

/** The texts that an audit would be drawn from. A correction typed into the output takes none of them away. */
export function notePopulation(file: AnswersFile, { keys, wanted }: InputScan): void {
  function* uncoded(): Generator<string> {
    for (const key of keys) if (wanted(key).length > 0) yield key;
    for (const key of file.keys()) if (keys.has(key)) yield key;
  }
  const { population: last = [], earlierPopulations = [] } = file.notes;
  file.notes.earlierPopulations = [...new Set([last, earlierPopulations].flat())].slice(0, POPULATIONS_KEPT);
  file.notes.population = populationOf(uncoded());
}

/** By property: the signatures that earlier releases gave to its present definition. */
export function formerDefinitionsOf({ plan, model }: Pipeline): Record<string, string[]> {
  return Object.fromEntries(formerRules(plan, model.name).map(({ name, definition }) => [name, [definition]]));
}

/** A definition covers the model, which the last run may have had from `--model` or from its environment. */
export function asLastRun(pipeline: Pipeline, { definitions }: Notes): Pipeline {
  const rules = pipeline.plan.rules.map((rule) => ({
    ...rule,
    definition: lookUp(definitions, rule.name) ?? rule.definition,
  }));
  return { ...pipeline, plan: { ...pipeline.plan, rules } };
}
