import { hashOf, tagOf } from "./texts.js";

const EXAMPLE = /^\{"text":.*"values":\{.*\}\}$/gm;

/** The fewest checks whose one-sided 95% bound can reach an accuracy. */
const fewestChecks = (accuracy) => Math.ceil(Math.log(0.05) / Math.log(accuracy));

/** Promises 7 and 8: what trains, scores and passes the threshold is held against what people have said. */
export class Labels {
  /** The decisions of audits, by id. */
  audits = new Map();
  #scored = new Set();

  constructor(parts) {
    Object.assign(this, parts);
  }

  shown(prompt, texts) {
    for (const { text, values } of (prompt.match(EXAMPLE) ?? []).map((line) => JSON.parse(line))) {
      this.journal.count("example");
      const isTheirs = this.people.statements.get(tagOf(text))?.has(values.mode);
      this.journal.check("learns-only-from-people", isTheirs, () => `the model was shown "${text}" as ${values.mode}`);
      this.journal.check("checks-are-blind", !texts.includes(text), () => `"${text}" was its own example`);
    }
  }

  counted({ labels, coded, accuracy }) {
    const { everLabelled, everCoded } = this.people;
    const { journal } = this;
    journal.check("learns-only-from-people", labels <= everLabelled.size, () => `${labels} of ${everLabelled.size}`);
    journal.check(
      "only-coded-records-measure",
      coded <= this.#mostCoded() &&
        (accuracy?.checks ?? 0) <= (accuracy?.basis === "audit" ? this.drawn : this.#mostCoded()),
      () => `${coded} coded and ${accuracy?.checks} checks, where people have coded ${everCoded.size}`,
    );
  }

  audited(review) {
    this.audits.set(review.id, review);
  }

  /** The rows that audits have drawn, up to the last that was decided. */
  get drawn() {
    const lengths = new Map();
    for (const { audit, draw } of this.audits.values())
      lengths.set(audit, Math.max(lengths.get(audit) ?? 0, draw.position + 1));
    return Math.max(
      this.audits.size,
      [...lengths.values()].reduce((sum, length) => sum + length, 0),
    );
  }

  /** Whether an audit can have found anything amiss: it has a miss, or is large enough to replace the coded records. */
  get hasAuditAgainst() {
    const confirmed = [...this.audits.values()].filter(({ verdict }) => verdict === "confirmed");
    return confirmed.length < this.drawn || this.drawn >= 30;
  }

  /** An answer is on its way to the target. Each text is scored once. */
  passed(order, { last_value, text_hash }) {
    const { minAccuracy } = this.scenario;
    if (!minAccuracy) return;
    const checks = Math.max(this.#mostCoded(), this.audits.size);
    this.journal.check(
      "enough-checks",
      checks >= fewestChecks(minAccuracy),
      () => `${order.id} passes ${minAccuracy} on ${checks} coded records`,
    );
    if (this.#scored.has(text_hash) || text_hash !== hashOf(order.text)) return;
    this.#scored.add(text_hash);
    const isRight = last_value === this.people.truthOf(order.text);
    this.journal.count(`${isRight ? "right" : "wrong"}-under-${minAccuracy}`);
  }

  /** A correction passes for a coded record once the history is cleared. */
  #mostCoded() {
    const { everCoded, everLabelled } = this.people;
    const isBlurred = (order) => order.slots.mode.blurredBy || order.life > 1;
    return [...everLabelled].filter((order) => everCoded.has(order) || isBlurred(order)).length;
  }
}
