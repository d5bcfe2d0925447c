import type { KeyList } from "../table/key-list.js";
import type { AnswerStore, TextState } from "../table/records.js";
import { StatePacker } from "../table/store/state-packer.js";

/** The states as lines of JSON in one buffer. On the heap, V8 would let up to three times as much garbage grow beside them. */
export class AnswersInMemory implements AnswerStore {
  private readonly packer = new StatePacker();
  /** By the number of a key. No line starts at 0. */
  private readonly starts: Uint32Array;
  private bytes = Buffer.alloc(1);
  private end = 1;

  constructor(private readonly keys: KeyList) {
    this.starts = new Uint32Array(keys.size);
  }

  read(keys: string[]): Map<string, TextState> {
    const states = new Map<string, TextState>();
    for (const key of keys) {
      const start = this.starts[this.keys.indexOf(key)];
      if (!start) continue;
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
      this.starts[this.keys.indexOf(key)] = this.end;
      this.end = end;
    }
  }
}
