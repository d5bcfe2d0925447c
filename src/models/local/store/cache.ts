import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { systemClock } from "../../../base/clock.js";
import type { Environment } from "../../../base/http.js";
import { sleep } from "../../../base/waiting.js";

export interface SetupProgress {
  label: string;
  /** In bytes. A step of unknown size goes from 0 to 1. */
  done: number;
  total: number;
}

/** What every step of getting a model ready is given. */
export interface Setup {
  env: Environment;
  signal: AbortSignal;
  report(progress: SetupProgress): void;
}

const LOCK_POLL_MS = 250;
const LOCK_STALE_MS = 30_000;

export function cacheFolder(env: Environment): string {
  if (env.AI_EXTRACTOR_CACHE) return resolve(env.AI_EXTRACTOR_CACHE);
  return resolve(env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(homedir(), ".cache"), "ai-extractor");
}

/**
 * Makes `folder` unless it exists. `fill` works in a draft that is renamed when whole, and that is kept after a
 * failure so that the next try can resume. Of several processes, one fills and the others wait.
 */
export async function fillOnce(folder: string, setup: Setup, fill: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(folder)) return;
  await mkdir(dirname(folder), { recursive: true });
  const release = await acquire(folder, setup);
  try {
    if (existsSync(folder)) return;
    const draft = `${folder}.partial`;
    await mkdir(draft, { recursive: true });
    await fill(draft);
    await rename(draft, folder);
  } finally {
    await release();
  }
}

async function acquire(folder: string, { signal, report }: Setup): Promise<() => Promise<void>> {
  // Imported late because it patches `fs` and hooks the process's signals.
  const { lock } = await import("proper-lockfile");
  for (;;) {
    try {
      // A lock lapses when the machine sleeps. That is no reason to crash: checksums still guard the files.
      const release = await lock(folder, { realpath: false, stale: LOCK_STALE_MS, onCompromised: () => {} });
      return () => release().catch(() => {});
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
    }
    report({ label: "Waiting for another process that is filling the cache", done: 0, total: 1 });
    await sleep(systemClock, LOCK_POLL_MS, signal);
  }
}
