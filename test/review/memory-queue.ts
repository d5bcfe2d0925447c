import { choicesOf } from "../../src/extract/values/choices.js";
import { coerce } from "../../src/extract/values/coerce.js";

const MODES = ["Leaking", "Vibration", "Overheating", "Blocked", "Worn"];
const FIELDS = {
  mode: { type: { type: "text" }, choices: MODES.map((value) => ({ value })) },
  parts: { type: { type: "text", list: true } },
  hours: { type: { type: "int32" } },
  due: { type: { type: "date" } },
  urgent: { type: { type: "boolean" } },
  finding: { type: { type: "json" } },
};

const shown = (value) => ({
  value,
  entries: [value ?? []].flat().map((entry) => (typeof entry === "object" ? JSON.stringify(entry) : String(entry))),
});

/** A queue of `[text, property, value, recordCount]`, whose saving can be held up or refused. */
export class MemoryQueue {
  /** By text. */
  verdicts = {};
  /** By text: the outcome that its decisions get. */
  refusals = {};
  saving = Promise.resolve();
  seen = new Set();

  constructor(rows, { isAudit = false } = {}) {
    const properties = Object.entries(FIELDS)
      .filter(([name]) => rows.some((row) => row[1] === name))
      .map(([name, { type, choices }]) => ({ name, type, description: `About ${name}`, hasOptions: !!choices }));
    this.about = { id: crypto.randomUUID(), title: "orders", isAudit, properties };
    this.items = rows.map(([text, property, value, recordCount = 1], index) => ({
      id: text,
      property,
      inputs: [{ name: "description", text }],
      evidence: [{ value, input: "description", quote: text.slice(0, 4), start: 0, end: 4 }],
      suggestion: shown(value),
      confidence: 0.62,
      source: "model",
      by: "mock",
      recordCount,
      records: [`order-${index}`],
    }));
  }

  async page({ filter: { property, value, text = "" }, after, limit }) {
    const matches = (item) =>
      !(item.id in this.verdicts) &&
      item.id.includes(text) &&
      item.property === (property ?? item.property) &&
      (!value || item.suggestion.entries.includes(value));
    const start = this.items.findIndex(({ id }) => id === after) + 1;
    return {
      items: this.items.slice(start).filter(matches).slice(0, limit),
      matching: this.items.filter(matches).length,
      values: MODES.map((entry) => ({ entry, count: 1 })),
    };
  }

  async details(item) {
    const isMode = this.items.find(({ id }) => id === item).property === "mode";
    const neighbours = [{ id: "coded-1", text: "Gland drips", label: shown("Leaking") }];
    return isMode ? { alternatives: [shown("Worn")], neighbours } : { alternatives: [], neighbours: [] };
  }

  async search(property, text, limit) {
    const options = choicesOf(FIELDS[property]).map(({ value }) => ({ entry: value }));
    return options.filter(({ entry }) => entry.toLowerCase().includes(text.toLowerCase())).slice(0, limit);
  }

  async check(property, entries) {
    const { value, fault } = coerce(entries, FIELDS[property], {});
    return fault ? { problem: fault.message } : shown(value);
  }

  async decide(decisions) {
    await this.saving;
    return decisions.map(({ id, item, verdict }) => {
      if (this.refusals[item]) return { id, ...this.refusals[item] };
      if (this.seen.has(id)) return { id, status: "saved" };
      this.seen.add(id);
      if (verdict.kind === "takeBack") delete this.verdicts[item];
      else this.verdicts[item] = verdict.value ?? verdict.kind;
      return { id, status: "saved" };
    });
  }

  async progress() {
    const count = (isDecided) =>
      this.items.reduce((sum, item) => sum + (item.id in this.verdicts === isDecided ? item.recordCount : 0), 0);
    const accuracy = { checks: 20, right: 19, share: 0.95, lowerBound: 0.78, interval: [0.751, 0.998] };
    const properties = [{ name: "mode", left: count(false), accuracy, minAccuracy: 0.9, checksNeeded: 41 }];
    return { decided: count(true), left: count(false), properties };
  }
}
