import { checkEntries } from "../../src/review/entries.js";
import { OptionSearch } from "../../src/review/options.js";
import { describeProperty, shown } from "../../src/review/values.js";

const MODES = ["Leaking", "Vibration", "Overheating", "Blocked", "Worn"];
const FIELDS = {
  mode: { type: { type: "text" }, choices: MODES.map((value) => ({ value })) },
  parts: { type: { type: "text", list: true } },
  hours: { type: { type: "int32" } },
  bar: { type: { type: "float64", unit: { externalId: "pressure:bar" } } },
  modes: { type: { type: "text", list: true }, choices: MODES.map((value) => ({ value })) },
  due: { type: { type: "date" } },
  urgent: { type: { type: "boolean" } },
  finding: { type: { type: "json" } },
};

const edited = (name) => ({
  rule: { name, type: FIELDS[name].type },
  field: { ...FIELDS[name], description: `About ${name}` },
  conventions: { decimalSeparator: "," },
});

/** A queue of `[text, property, value, recordCount]`, whose saving can be held up or refused. */
export class MemoryQueue {
  /** By text. */
  verdicts = {};
  /** By text: the outcome that its decisions get. */
  refusals = {};
  saving = Promise.resolve();
  searching = Promise.resolve();
  seen = new Set();

  constructor(rows, { isAudit = false } = {}) {
    const properties = [...new Set(rows.map((row) => row[1]))].map(edited).map(describeProperty);
    this.about = { id: crypto.randomUUID(), title: "orders", isAudit, properties };
    this.items = rows.map(([text, property, value, recordCount = 1], index) => ({
      id: text,
      property,
      inputs: [{ name: "description", text }],
      evidence: [{ value, input: "description", quote: text.slice(0, 4), start: 0, end: 4 }],
      suggestion: shown(edited(property), value),
      confidence: 0.62,
      source: "model",
      by: "mock",
      recordCount,
      records: [`order-${index}`],
    }));
  }

  async page({ filter: { property, value, text = "" }, after, loaded, limit }) {
    const matches = (item) =>
      !(item.id in this.verdicts) &&
      item.id.includes(text) &&
      item.property === (property ?? item.property) &&
      (!value || item.suggestion.entries.includes(value));
    const start = this.items.findIndex(({ id }) => id === after) + 1;
    return {
      items: this.items.slice(start).filter(matches).slice(0, limit),
      matching: this.items.filter(matches).length,
      values: MODES.map((entry) => ({
        entry,
        count: this.items.filter(({ id, suggestion }) => suggestion.value === entry && !(id in this.verdicts)).length,
      })),
      decided: loaded?.filter((id) => id in this.verdicts),
    };
  }

  async details(item) {
    const isMode = this.items.find(({ id }) => id === item).property === "mode";
    const neighbours = [{ id: "coded-1", text: "Gland drips", label: shown(edited("mode"), "Leaking") }];
    return isMode
      ? { alternatives: [shown(edited("mode"), "Worn")], neighbours }
      : { alternatives: [], neighbours: [] };
  }

  async search(property, text, limit) {
    await this.searching;
    return new OptionSearch(edited(property)).find(text, limit);
  }

  async check(property, entries) {
    return checkEntries(edited(property), entries);
  }

  async decide(decisions) {
    await this.saving;
    return decisions.map(({ id, item, verdict }) => {
      if (this.refusals[item]) return { id, ...this.refusals[item] };
      if (this.seen.has(id)) return { id, status: "saved" };
      this.seen.add(id);
      if (verdict.kind === "takeBack") delete this.verdicts[item];
      else this.verdicts[item] = verdict.kind === "correct" ? verdict.value : verdict.kind;
      return { id, status: "saved" };
    });
  }

  async progress() {
    const count = (isDecided) =>
      this.items.reduce((sum, item) => sum + (item.id in this.verdicts === isDecided ? item.recordCount : 0), 0);
    const accuracy = { checks: 20, right: 19, share: 0.95, lowerBound: 0.78, basis: "coded" };
    const properties = [{ name: "mode", left: count(false), accuracy, minAccuracy: 0.9, checksNeeded: 41 }];
    return { decided: count(true), left: count(false), properties };
  }
}
