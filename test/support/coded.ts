import { text } from "./data-model.js";
import { seededRandom } from "./virtual-clock.js";
import { World } from "./world.js";

const WORDS = {
  leak: ["leaking", "dripping", "seepage", "weeping", "puddle", "spraying"],
  noise: ["rattling", "squealing", "knocking", "humming", "grinding", "loud"],
  heat: ["overheating", "scorched", "smoking", "glowing", "boiling", "burnt"],
  stuck: ["seized", "jammed", "frozen", "blocked", "binding", "stalled"],
};
const PARTS = ["pump", "valve", "motor", "gearbox", "fan", "compressor", "conveyor", "boiler"];
const VAGUE = ["faulty", "odd", "suspect", "reported", "troublesome"];
export const MODES = Object.keys(WORDS);

/** Synthetic work orders as `{text, mode, isVague}`. A vague one does not say what its mode is. No two texts are equal. */
export function orders(count, { seed = 1, vagueShare = 0 } = {}) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  return Array.from({ length: count }, (_, index) => {
    const [mode, isVague] = [pick(MODES), random() < vagueShare];
    const tag = [...`${seed}0${index}`].map((digit) => "bcdfghjklm"[digit]).join("");
    return { text: `${pick(PARTS)} ${pick(isVague ? VAGUE : WORDS[mode])} at ${tag}`, mode, isVague };
  });
}

/** A world whose pipeline learns `mode`, with no model unless `config.llm` is set to undefined. */
export class CodedWorld extends World {
  truth = new Map();

  constructor({ property = {}, config = {}, properties = {}, quirks } = {}) {
    super({
      quirks,
      properties: { mode: text, coded: text, sureness: { type: { type: "float64" } }, ...properties },
      config: { llm: { provider: "none" }, ...config },
    });
    this.learn(property);
  }

  learn(property, ...others) {
    const properties = [{ property: "mode", allowedValues: MODES, learnFrom: true, ...property }, ...others];
    this.configure({ extraction: { properties } });
  }

  /** Adds `<prefix>-0` and so on, with the mode in the property `into` if that is given. */
  add(prefix, count, { into, ...options } = {}) {
    const added = orders(count, { seed: this.truth.size + 1, ...options }).map((own, index) => ({
      ...own,
      id: `${prefix}-${index}`,
    }));
    for (const { text, mode } of added) this.truth.set(text, mode);
    this.put(
      Object.fromEntries(added.map(({ id, text, mode }) => [id, { description: text, ...(into && { [into]: mode }) }])),
    );
    return added;
  }

  /** Has a model answer that is right this often. */
  useModel(shareRight) {
    const random = seededRandom(7);
    const wrong = (mode) => MODES[(MODES.indexOf(mode) + 1 + Math.floor(random() * 3)) % 4];
    this.model.answer = (text) => ({
      mode: random() < shareRight ? this.truth.get(text) : wrong(this.truth.get(text)),
    });
    this.configure({ llm: undefined });
  }

  written = (records) => records.filter(({ id }) => this.get(id).mode !== undefined);
  shareRight = (records) => records.filter(({ id, mode }) => this.get(id).mode === mode).length / records.length;
  status = (id) => this.row(id)?.properties.mode.status;
  get hasTrained() {
    return this.logs.splice(0).some(({ message }) => message.startsWith("Training on"));
  }
}
