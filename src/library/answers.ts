import type { AnswerStore, TextState } from "../table/records.js";
import { StatePacker } from "../table/store/state-packer.js";

/** The states as lines of JSON in one buffer. On the heap, V8 would let up to three times as much garbage grow beside them. */
export class AnswersInMemory implements AnswerStore {
  private readonly packer = new StatePacker();
  private readonly starts = new Map<string, number>();
  private bytes = Buffer.alloc(0);
  private end = 0;

  read(keys: string[]): Map<string, TextState> {
    const states = new Map<string, TextState>();
    for (const key of keys) {
      const start = this.starts.get(key);
      if (start === undefined) continue;
      const line = this.bytes.toString("utf8", start, this.bytes.indexOf("\n", start));
      states.set(key, this.packer.unpack(JSON.parse(line)));
    }
    return states;
  }

  write(states: Map<string, TextState>): void {
    for (const [key, state] of states) {
      const line = `${JSON.stringify(this.packer.pack(state))}\n`;
      const end = this.end + Buffer.byteLength(line);
      if (end > this.bytes.length) this.bytes = Buffer.concat([this.bytes], Math.ceil(1.5 * end));
      this.bytes.write(line, this.end);
      this.starts.set(key, this.end);
      this.end = end;
    }
  }
}
