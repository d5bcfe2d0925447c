/** As `keyOf` makes them. */
const KEY_LENGTH = 16;

/**
 * The keys of distinct texts, numbered in their order. It is a hash table outside the heap: a Map of a million keys
 * takes 60 MB, slows every garbage collection, and lets up to three times as much garbage grow beside it.
 */
export class KeyList implements Iterable<string> {
  size = 0;
  private bytes = Buffer.alloc(KEY_LENGTH);
  /** Each holds a key's number plus one, or 0. At least half of them are free. */
  private slots = new Int32Array(2);

  /** Returns its number. */
  add(key: string): number {
    const known = this.indexOf(key);
    if (known >= 0) return known;
    if (this.size * KEY_LENGTH === this.bytes.length) this.grow();
    this.bytes.write(key, this.size * KEY_LENGTH, "latin1");
    this.slots[this.slotOf(key)] = ++this.size;
    return this.size - 1;
  }

  /** -1 for a key that is not here. */
  indexOf(key: string): number {
    return (this.slots[this.slotOf(key)] as number) - 1;
  }

  has(key: string): boolean {
    return this.indexOf(key) >= 0;
  }

  at(index: number): string {
    return this.bytes.toString("latin1", index * KEY_LENGTH, (index + 1) * KEY_LENGTH);
  }

  *[Symbol.iterator](): Generator<string> {
    for (let index = 0; index < this.size; index++) yield this.at(index);
  }

  /** The key's slot, or the free one that it would get. */
  private slotOf(key: string): number {
    let hash = 0;
    for (let at = 0; at < key.length; at++) hash = Math.imul(hash, 31) + key.charCodeAt(at);
    for (; ; hash++) {
      const slot = hash & (this.slots.length - 1);
      const taken = this.slots[slot] as number;
      if (taken === 0 || this.isAt(taken - 1, key)) return slot;
    }
  }

  private isAt(index: number, key: string): boolean {
    for (let at = 0; at < KEY_LENGTH; at++)
      if (this.bytes[index * KEY_LENGTH + at] !== key.charCodeAt(at)) return false;
    return key.length === KEY_LENGTH;
  }

  private grow(): void {
    this.bytes = Buffer.concat([this.bytes], 2 * this.bytes.length);
    this.slots = new Int32Array(2 * this.slots.length);
    for (let index = 0; index < this.size; index++) this.slots[this.slotOf(this.at(index))] = index + 1;
  }
}
