import { hash, randomBytes } from "node:crypto";
import {
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";

const HOST = hash("sha256", hostname()).slice(0, 8);
const DRAFT_NAME = /^\.ai-extractor-([\da-f]{8})-(\d+)-[\da-f]{8}\.tmp$/;
const DAY_MS = 86_400_000;

/**
 * A temporary file that replaces its target in one step. Its name says which process writes it, so that the next
 * write in the folder can delete what a killed process left. The libraries for this either take no stream or
 * choose a name that cannot be told from a user's.
 */
export class Draft {
  private readonly target: string;
  private readonly path: string;
  private readonly replaced: Stats | undefined;
  private descriptor: number | undefined;
  private readonly remove = (): void => rmSync(this.path, { force: true });

  /** A new file gets `mode`. One that is replaced keeps its permissions and, where the system allows, its owner. */
  constructor(target: string, mode: number) {
    this.target = existsSync(target) ? realpathSync(target) : target;
    this.replaced = statSync(this.target, { throwIfNoEntry: false });
    const folder = dirname(this.target);
    mkdirSync(folder, { recursive: true });
    removeAbandonedDrafts(folder);
    this.path = join(folder, `.ai-extractor-${HOST}-${process.pid}-${randomBytes(4).toString("hex")}.tmp`);
    this.descriptor = openSync(this.path, "wx", this.replaced ? 0o600 : mode);
    process.once("exit", this.remove);
  }

  write(piece: string | Uint8Array): void {
    writeFileSync(this.descriptor as number, piece);
  }

  commit(): void {
    const { replaced } = this;
    const descriptor = this.descriptor as number;
    if (replaced) {
      ifAllowed(() => fchownSync(descriptor, replaced.uid, replaced.gid));
      ifAllowed(() => fchmodSync(descriptor, replaced.mode));
    }
    fsyncSync(descriptor);
    this.close();
    if (isSavedSince(this.target, replaced)) {
      const message = "it was saved by another program meanwhile, and is left as it is. Run the command again";
      throw Object.assign(new Error(message), { syscall: "rename" });
    }
    renameSync(this.path, this.target);
  }

  discard(): void {
    process.off("exit", this.remove);
    this.close();
    this.remove();
  }

  private close(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function isSavedSince(path: string, before: Stats | undefined): boolean {
  const now = statSync(path, { throwIfNoEntry: false });
  return now !== undefined && (now.mtimeMs !== before?.mtimeMs || now.size !== before.size);
}

/** On a shared disk, only its age shows that another machine's draft is abandoned. */
function removeAbandonedDrafts(folder: string): void {
  for (const name of ifAllowed(() => readdirSync(folder)) ?? []) {
    const [, host, pid] = DRAFT_NAME.exec(name) ?? [];
    if (!pid) continue;
    const path = join(folder, name);
    ifAllowed(() => {
      if ((host === HOST && !isRunning(Number(pid))) || Date.now() - statSync(path).mtimeMs > DAY_MS) rmSync(path);
    });
  }
}

/** Signal 0 only asks. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** For a step that a write can do without. */
export function ifAllowed<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
