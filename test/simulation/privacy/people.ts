import { ref } from "../../support/graph.js";

export const MODES = { leak: "dripping", noise: "rattling", heat: "smoking" };

/** Every text has a name of its own, and a newly added `redact` masks those that start with zqm. */
export const NAME = /zq[mn][b-m]+x/g;
const MASK = "zqm[b-m]+x";
const DEEDS = {
  add: 2,
  delete: 4,
  "text-edit": 3,
  "text-blank": 1,
  "child-delete": 2,
  "file-delete": 2,
  "file-replace": 2,
};

/** People who write, edit, delete and mask texts, and keep an account of when each name went. */
export class People {
  /** By node: the name in its present text. */
  names = new Map();
  goneAt = new Map();
  inFiles = new Set();
  orders = [];
  #count = 0;

  constructor(parts) {
    Object.assign(this, parts);
  }

  add({ isCoded = this.dice.chance(0.3) } = {}) {
    const { dice, world } = this;
    const id = `wo-${this.orders.length}`;
    const mode = dice.pick(Object.keys(MODES));
    // Some orders share the file of an earlier one.
    const owner =
      dice.chance(0.3) && (dice.chance(0.7) ? id : dice.pick(this.orders.filter((id) => this.names.has(`${id}.pdf`))));
    this.orders.push(id);
    if (owner === id) this.#upload(id);
    const values = { description: this.#description(id, mode), files: owner ? [ref(`${owner}.pdf`)] : null };
    world.put({ [id]: { ...values, mode: isCoded ? mode : null } });
    if (dice.chance(0.3)) world.operation(`${id}-op`, id, `${this.#nameFor(`${id}-op`)} did component=shaft`);
  }

  act() {
    const { dice, world } = this;
    const kind = dice.weighted(DEEDS);
    if (kind === "add") return this.add();
    const suffix = { child: "-op", file: ".pdf" }[kind.split("-")[0]] ?? "";
    const id = dice.pick(this.orders.filter((id) => this.names.has(id) && this.names.has(id + suffix)));
    if (!id) return;
    this.journal.note(kind, id);
    if (kind === "text-edit") return world.put({ [id]: this.#description(id, dice.pick(Object.keys(MODES))) });
    if (kind === "file-replace") return this.#upload(id);
    this.#forget(id + suffix);
    if (kind === "text-blank") world.put({ [id]: { description: null } });
    else world.remove(id + suffix);
  }

  mask() {
    this.journal.note("mask");
    this.isMasking = true;
    this.world.configure({ extraction: { redact: [MASK] } });
    for (const name of this.names.values()) if (name.startsWith("zqm")) this.#markGone(name);
  }

  /** The model is first wrong about a `doubt`, and always about a `priority`, in words of the text. */
  #description(id, mode) {
    const name = this.#nameFor(id);
    const rest = this.dice.pick(["component=seal", "component=fan", "", `priority=${name}`, `doubt=${name}`]);
    return `${name} found it ${MODES[mode]} ${rest}`;
  }

  #upload(id) {
    const name = this.#nameFor(`${id}.pdf`);
    this.inFiles.add(name);
    this.world.file(`${id}.pdf`, `${name} reports component=bearing`);
  }

  #nameFor(node) {
    this.#forget(node);
    const letters = [...String(this.#count++)].map((digit) => "bcdfghjklm"[digit]).join("");
    const name = `zq${this.dice.pick(["m", "n", "n"])}${letters}x`;
    this.names.set(node, name);
    if (this.isMasking && name.startsWith("zqm")) this.goneAt.set(name, 0);
    return name;
  }

  #forget(node) {
    if (this.names.has(node)) this.#markGone(this.names.get(node));
    this.names.delete(node);
  }

  #markGone(name) {
    if (!this.goneAt.has(name)) this.goneAt.set(name, this.world.clock.now());
  }
}
