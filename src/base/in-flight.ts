import { EventEmitter } from "node:events";

/** Enough records under way for one round at the model, one waiting for it and one being committed. */
const ROUNDS = 3;
const FEWEST_RECORDS = 200;
const MOST_CHARACTERS = 32_000_000;

/** The records under way. It holds back the feed when there are enough, and keeps two visits to one node apart. */
export class InFlight extends EventEmitter<{ finish: [] }> {
  private readonly maxCount: number;
  private readonly latest = new Map<string, Promise<void>>();
  private count = 0;
  private characters = 0;
  private wake?: () => void;

  constructor(recordsARound: number, rounds = ROUNDS) {
    super();
    this.maxCount = Math.max(FEWEST_RECORDS, rounds * recordsARound);
  }

  get size(): number {
    return this.count;
  }

  /** `task` must not reject. */
  start(key: string, characters: number, task: () => Promise<void>): void {
    this.count++;
    this.characters += characters;
    const earlier = this.latest.get(key);
    const finished = (earlier ? earlier.then(task) : task()).then(() => {
      this.count--;
      this.characters -= characters;
      if (this.latest.get(key) === finished) this.latest.delete(key);
      this.emit("finish");
      this.wake?.();
    });
    this.latest.set(key, finished);
  }

  room(): Promise<void> {
    return this.until(() => this.count < this.maxCount && this.characters < MOST_CHARACTERS);
  }

  drained(): Promise<void> {
    return this.until(() => this.count === 0);
  }

  private async until(condition: () => boolean): Promise<void> {
    while (!condition()) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
  }
}
