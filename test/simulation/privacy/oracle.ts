import { readableInRaw } from "../../support/stored-text.js";
import { NAME } from "./people.js";

/** Checks that text goes only where the user sent it, and that no copy outlives it for long. It imports nothing from the product. */
export class PrivacyOracle {
  secrets = [];

  constructor(parts) {
    Object.assign(this, parts);
  }

  began() {}
  sent() {}
  exchanged() {}
  answered() {}

  /** A run may still hold a text that was there when it started. */
  asked(call, texts, _names, _fault, { messages }) {
    const prompt = JSON.stringify(messages);
    if (new Set(prompt.match(NAME)).size > new Set(texts.join().match(NAME)).size) this.journal.count("example");
    this.#check("gone-text-is-not-sent", prompt, (name) => this.people.goneAt.get(name) < call.startMs);
  }

  logged(_call, level, message) {
    if (level !== "DEBUG") this.#check("keeps-records-private", message, () => true);
  }

  ended(_call, result) {
    this.#check("keeps-records-private", JSON.stringify(result ?? null), () => true);
    this.#check("file-text-is-not-in-raw", readableInRaw(this.world), (name) => this.people.inFiles.has(name));
  }

  shown(output) {
    this.#check("gone-text-is-not-shown", output, (name) => this.people.goneAt.has(name));
  }

  /** Once a day of runs has passed since the last change. */
  checkStored() {
    const { world, people } = this;
    const provenances = JSON.stringify(people.orders.map((id) => world.get(id)?.provenance));
    this.#check("gone-text-is-not-kept", `${readableInRaw(world)}\n${provenances}`, (name) => people.goneAt.has(name));
  }

  #check(check, text, isForbidden) {
    const found = [...text.matchAll(NAME)].find(([name]) => isForbidden(name));
    this.journal.check(check, !found, () => {
      const line = text.slice(text.lastIndexOf("\n", found.index) + 1, found.index);
      return `${found[0]} is in ${JSON.stringify(line.length > 160 ? `${line.slice(0, 60)} … ${line.slice(-100)}` : line)}`;
    });
  }
}
