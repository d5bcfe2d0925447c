import { isoTime } from "../../../base/clock.js";
import { lookUp } from "../../../base/data.js";
import { ExtractorError } from "../../../base/errors.js";
import type { Chosen } from "../../../extract/merge/undo.js";
import { readTimestamp } from "../../../extract/values/dates.js";
import { History } from "../../state/history.js";
import { matchRun } from "../runs.js";
import type { StateEdit } from "../state-edit/edit.js";

const UNIT_MS = { s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** Exactly one of the two. */
export interface UndoChoice {
  /** A run's id, a unique prefix of one, or `last`: the latest that wrote. */
  run?: string;
  /** ISO, in UTC unless it names a zone, or an age such as `2h`. */
  since?: string;
}

export function checkChoice({ run, since }: UndoChoice): void {
  if (Boolean(run?.trim()) !== (since !== undefined)) return;
  throw new ExtractorError('Say what to undo: either a run (its id from "runs", or "last"), or --since TIME.');
}

/** The choice with a whole run id, or an ISO time. */
type ResolvedChoice = UndoChoice & { isChosen: Chosen };

export async function resolveChoice(stateEdit: StateEdit, choice: UndoChoice): Promise<ResolvedChoice> {
  if (choice.since !== undefined) {
    const sinceMs = parseSince(choice.since.trim(), stateEdit.call.cdf().serverNow());
    return { since: isoTime(sinceMs), isChosen: ({ time }) => Date.parse(time) >= sinceMs };
  }
  const run = await resolveRun(stateEdit, choice.run?.trim() ?? "");
  return { run, isChosen: ({ run_id }) => run_id === run };
}

function parseSince(text: string, nowMs: number): number {
  const [, amount, unit = ""] = /^(\d{1,6}(?:\.\d+)?)\s*([a-z]+)$/.exec(text) ?? [];
  const unitMs = lookUp(UNIT_MS, unit);
  if (unitMs) return Math.max(0, Math.round(nowMs - Number(amount) * unitMs));
  const reading = /^\d{4}-/.test(text) ? readTimestamp(text, { timeZone: "UTC" }) : undefined;
  if (!reading || "problem" in reading || !reading.value) {
    throw new ExtractorError(
      `--since ${text} is not a time. Give an age such as 30m, 2h or 3d, or a time such as 2026-03-02T08:00, ` +
        "which is read in UTC unless it ends in an offset.",
    );
  }
  const sinceMs = Date.parse(reading.value);
  if (sinceMs <= nowMs) return sinceMs;
  throw new ExtractorError(
    `--since ${text} is in the future: it is ${isoTime(nowMs)}. A time is read in UTC unless it ends in an offset such as +01:00.`,
  );
}

async function resolveRun(stateEdit: StateEdit, given: string): Promise<string> {
  const history = await new History(stateEdit.store.tables).calls(stateEdit.call.cdf());
  const recorded = new Set(history.map(({ run_id }) => run_id));
  if (recorded.has(given)) return given;
  const unrecorded = await unrecordedRuns(stateEdit, recorded);
  if (given === "last") {
    const writers = history.filter((run) => run.properties_written > 0).map((run) => [run.run_id, run.start_time]);
    const [last] = [...writers, ...unrecorded].sort(([, a = ""], [, b = ""]) => b.localeCompare(a))[0] ?? [];
    if (last) return last;
    throw new ExtractorError('No run has written anything, so there is nothing to undo. "runs" lists them.');
  }
  return matchRun([...recorded, ...unrecorded.keys()], given);
}

/** A run that was killed, or is too old for the history, is known only from the rows. By id, with a time of its own. */
async function unrecordedRuns({ call, store, renew }: StateEdit, recorded: Set<string>): Promise<Map<string, string>> {
  const runs = new Map<string, string>();
  for await (const rows of store.rows.all(call.cdf())) {
    await renew();
    for (const state of rows.flatMap(({ properties }) => Object.values(properties))) {
      if (state.status === "unasked") continue;
      const { status, answer } = state;
      const write = state.target.last_write;
      const hasWritten = status === "pending" || status === "undone" || (write && write.time >= answer.time);
      for (const event of [write, hasWritten ? answer : undefined]) {
        if (event && !recorded.has(event.run_id)) runs.set(event.run_id, event.time);
      }
    }
  }
  return runs;
}
