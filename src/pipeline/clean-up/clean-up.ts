import { isoTime } from "../../base/clock.js";
import { ExtractorError, Stopped } from "../../base/errors.js";
import type { RunContext } from "../select/context.js";
import type { Metadata } from "../state/metadata.js";
import { Reviews } from "../state/reviews.js";
import { cleanFileCopies } from "./file-copies.js";
import { cleanInstanceRows, removeQuotes } from "./instance-rows.js";
import { cleanDecisions, cleanFailures } from "./outdated.js";

type Progress = NonNullable<Metadata["clean_up"]>;

/** Each step cleans one table from a cursor on, and yields the cursor after each page. */
type Step = (context: RunContext, progress: Progress) => AsyncIterable<string | undefined>;

const DAY_MS = 24 * 3_600_000;
/** Under a day, so that a daily schedule never skips one. */
const INTERVAL_MS = 20 * 3_600_000;

const STEPS: Step[] = [
  cleanFailures,
  cleanFileCopies,
  async function* ({ cdf, plan, store, log }) {
    await cleanDecisions(cdf("cleaning"), plan, new Reviews(store.tables, store.metadata), log);
    yield undefined;
  },
  removeQuotes,
  cleanInstanceRows,
];

/**
 * Once a day, and whenever the whole view is read again, removes from RAW what is left of texts that are deleted,
 * edited or masked. It runs before any commit, in at most half of a run's time, and the next run resumes it.
 */
export async function cleanUp(context: RunContext, save: (progress: Progress) => void): Promise<void> {
  const { store, cdf, log, stop } = context;
  if (!store.tables.isOn) return;
  const nowMs = cdf().serverNow();
  let progress = progressAt(store.metadata, nowMs);
  if (progress.step === undefined) return save(progress);
  try {
    for (const [step, clean] of [...STEPS.entries()].slice(progress.step)) {
      for await (const cursor of clean(context, progress)) {
        progress = { ...progress, step: cursor ? step : step + 1, cursor };
        save(progress);
        // The lease may be lost.
        if (stop.isRequested) return;
      }
      progress = { ...progress, step: step + 1, cursor: undefined };
    }
    save({ started_at: progress.started_at, has_no_quotes: true });
  } catch (error) {
    if (!(error instanceof ExtractorError || error instanceof Stopped)) throw error;
    save(progress);
    if (!(error instanceof Stopped))
      log.warn(`The daily clean-up stopped, and the next run resumes it. ${error.message}`);
    else if (nowMs - Date.parse(progress.started_at) > DAY_MS) {
      log.warn(
        `The daily clean-up has been unfinished since ${progress.started_at}. Run more often, or raise maxRuntimeSeconds.`,
      );
    }
  }
}

/** With a `step` if there is work to do. */
function progressAt({ clean_up: last, last_full_run_start, run_count }: Metadata, nowMs: number): Progress {
  if (!last && run_count === 0) return { started_at: isoTime(nowMs) };
  if (last?.step !== undefined) return last;
  const lastMs = Date.parse(last?.started_at ?? "");
  const isRecent = Math.abs(nowMs - lastMs) < INTERVAL_MS && !(Date.parse(last_full_run_start ?? "") > lastMs);
  return last && isRecent ? last : { ...last, started_at: isoTime(nowMs), step: 0 };
}
