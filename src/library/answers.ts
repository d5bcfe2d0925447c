import type { KeyList } from "../table/key-list.js";
import type { AnswerStore, TextState } from "../table/records.js";
import { StatePacker } from "../table/store/state-packer.js";

const PAGE_BYTES = 1 << 20;

/** The states as lines of JSON in buffers. On the heap, V8 would let up to three times as much garbage grow beside them. */
export class AnswersInMemory implements AnswerStore {
  private readonly packer = new StatePacker();
  /** The first is empty, and is that of the keys with no state. */
  private readonly pages = [Buffer.alloc(0)];
  /** These two go by the number of a key. */
  private readonly pageNumbers: Uint32Array;
  private readonly starts: Uint32Array;
  private end = 0;

  constructor(private readonly keys: KeyList) {
    this.pageNumbers = new Uint32Array(keys.size);
    this.starts = new Uint32Array(keys.size);
  }

  read(keys: string[]): Map<string, TextState> {
    const states = new Map<string, TextState>();
    for (const key of keys) {
      const number = this.keys.indexOf(key);
      const [page, start] = [this.pages[this.pageNumbers[number] ?? 0], this.starts[number]];
      const line = page?.toString("utf8", start, page.indexOf("\n", start));
      if (line) states.set(key, this.packer.unpack(JSON.parse(line)));
    }
    return states;
  }

  write(states: Map<string, TextState>): void {
    for (const [key, state] of states) {
      const line = Buffer.from(`${JSON.stringify(this.packer.pack(state))}\n`);
      if (this.end + line.length > (this.pages.at(-1) as Buffer).length) {
        this.pages.push(Buffer.alloc(Math.max(PAGE_BYTES, line.length)));
        this.end = 0;
      }
      const number = this.keys.indexOf(key);
      this.pageNumbers[number] = this.pages.length - 1;
      this.starts[number] = this.end;
      this.end += line.copy(this.pages.at(-1) as Buffer, this.end);
    }
  }
}
