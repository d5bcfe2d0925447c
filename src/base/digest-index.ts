import { hash } from "node:crypto";

/** 52 bits of a hash, as a number that is never 0. */
export function fingerprint(text: string): number {
  return Number.parseInt(hash("sha1", text, "hex").slice(0, 13), 16) + 1;
}

/**
 * Row key to digest, at 16 bytes a slot, where a Map of strings would need ten times that. Two keys that share a
 * fingerprint cost a read and nothing else, since a digest covers its key.
 */
export class DigestIndex {
  private slots = new Float64Array(2 * 1024);
  private count = 0;

  get(key: string): number | undefined {
    const slot = this.slotOf(fingerprint(key));
    return this.slots[slot] ? this.slots[slot + 1] : undefined;
  }

  set(key: string, digest: number): void {
    if (this.count >= (this.slots.length / 2) * 0.7) this.grow();
    this.put(fingerprint(key), digest);
  }

  /** Only the slots in use. */
  save(): Uint8Array {
    const used = this.slots.filter((_, place) => this.slots[place - (place % 2)]);
    return new Uint8Array(used.buffer);
  }

  static load(bytes: Uint8Array): DigestIndex {
    const index = new DigestIndex();
    const used = new Float64Array(new Uint8Array(bytes).buffer);
    while (used.length >= index.slots.length * 0.7) index.grow();
    for (let slot = 0; slot < used.length; slot += 2) index.put(used[slot] ?? 0, used[slot + 1] ?? 0);
    return index;
  }

  private put(keyPrint: number, digest: number): void {
    const slot = this.slotOf(keyPrint);
    if (!this.slots[slot]) this.count++;
    this.slots[slot] = keyPrint;
    this.slots[slot + 1] = digest;
  }

  private slotOf(keyPrint: number): number {
    let slot = (keyPrint % (this.slots.length / 2)) * 2;
    while (this.slots[slot] && this.slots[slot] !== keyPrint) slot = (slot + 2) % this.slots.length;
    return slot;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Float64Array(old.length * 2);
    this.count = 0;
    for (let slot = 0; slot < old.length; slot += 2) {
      const keyPrint = old[slot];
      if (keyPrint) this.put(keyPrint, old[slot + 1] ?? 0);
    }
  }
}
