import { drawText, EMAIL, LATE_ASSET } from "./texts.js";

const TO_ONE_ORDER = {
  "text-edit": 6,
  "text-revert": 1,
  "text-blank": 1,
  "contact-edit": 1,
  "unrelated-edit": 3,
  "target-edit": 6,
  "target-clear": 3,
  "target-restore": 1,
  delete: 2,
  "re-creation": 1,
};
const TO_THE_PLANT = { "one-order": 26, load: 4, "source-sync": 2, "late-asset": 1 };

/** Everyone but the extractor: source systems and people. */
export class People {
  #serial = 0;
  /** What each text and target held before its last change. */
  #earlier = new Map();

  constructor({ dice, plant, world, scenario, journal }) {
    Object.assign(this, { dice, plant, world, scenario, journal });
  }

  firstLoad() {
    const { dice, scenario, plant, world } = this;
    if (scenario.size === "small") return this.load(dice.between(2, 6));
    if (scenario.size === "pages") return this.load(dice.between(26, 36));
    const isOneMillisecond = scenario.size === "tied";
    this.journal.note(isOneMillisecond ? "tie-past-a-window" : "load-past-a-window");
    for (let part = 0; part < 11; part++) {
      plant.addBlanks(Array.from({ length: isOneMillisecond ? 460 : 400 }, (_, index) => `blank-${part}-${index}`));
      this.load(2);
      if (!isOneMillisecond) world.clock.advance(dice.pick([1, 1, 50, 5000]));
    }
  }

  load(count) {
    const orders = Array.from({ length: count }, (_, index) => {
      const number = this.plant.orders.size + index;
      return [this.dice.chance(0.1) ? `wo/${number}` : `wo-${number}`, this.#newFields()];
    });
    if (count > 1 && this.dice.chance(0.25)) {
      orders[1][1] = orders[0][1];
      this.journal.note("shared-text");
    }
    this.journal.note("load", JSON.stringify(orders));
    this.plant.write(orders);
  }

  /** One change, to `order` if given. Some become visible as late as the lag allows. */
  act(order) {
    const { dice, scenario } = this;
    const lagMs = scenario.processing.lagSeconds * 1000;
    const lateMs = dice.chance(0.3) ? dice.pick([lagMs, dice.between(1, lagMs)]) : 0;
    if (lateMs) this.journal.note("late-commit", `by ${lateMs} ms`);
    this.world.project.backdated(lateMs, () => (order ? this.#change(order) : this.#changePlant()));
  }

  rewrite(order) {
    this.#write("text-edit", order, { description: drawText(this.dice, this.#serial++, 0) });
  }

  /** Edits some targets that hold the extractor's values, and rewords their texts without changing what they state. */
  rejectValues() {
    const { dice, plant, scenario } = this;
    for (const order of dice.some(plant.living.filter(({ text }) => text).slice(0, 8), 0.7)) {
      for (const rule of scenario.rules.filter(({ name }) => order.slots[name].standing.size > 0)) {
        if (dice.chance(0.6)) this.#editTarget(dice.pick(["target-edit", "target-clear"]), order, rule);
      }
      const description = `zqorder${this.#serial++} ${order.fields.description ?? ""}`.trim();
      if (dice.chance(0.7)) this.#write("text-reword", order, { description });
    }
  }

  #changePlant() {
    const { dice, plant, journal } = this;
    const kind = dice.weighted(TO_THE_PLANT);
    if (kind === "one-order") return this.#change(dice.pick([...plant.orders.values()]));
    if (kind === "load") return this.load(dice.between(1, 4));
    if (kind === "late-asset") {
      journal.note(kind);
      return plant.addAssets(LATE_ASSET);
    }
    const ids = dice.some(plant.living, 0.7).map(({ id }) => id);
    journal.note(kind, ids.join());
    plant.write(
      ids.map((id) => [id, { isLeak: dice.chance(0.5) }]),
      { replace: true },
    );
  }

  #change(order) {
    const { dice, scenario } = this;
    const kind = order.isAlive ? dice.weighted(TO_ONE_ORDER) : "re-creation";
    const input = dice.pick(scenario.inputs);
    const childless = order.isAlive && order.child && this.plant.living.find(({ child }) => !child);
    if (childless && dice.chance(0.25)) {
      this.journal.note("child-move", `${order.child} from ${order.id} to ${childless.id}`);
      return this.plant.moveChild(order, childless);
    }
    if (kind.startsWith("target")) return this.#editTarget(kind, order, dice.pick(scenario.rules));
    if (kind === "text-edit") return this.#write(kind, order, { [input]: this.#newText() });
    if (kind === "text-revert") return this.#write(kind, order, this.#earlier.get(order) ?? {});
    if (kind === "text-blank") return this.#write(kind, order, { [input]: dice.pick([null, "", " "]) });
    if (kind === "unrelated-edit")
      return this.#write(kind, order, { isLeak: !order.fields.isLeak, site: this.#site() });
    if (kind === "contact-edit") {
      const description = order.fields.description?.replace(EMAIL, `zq${this.#serial++}@example.com`) ?? null;
      return this.#write(kind, order, { description });
    }
    if (order.isAlive) {
      this.journal.note("delete", order.id);
      this.plant.remove(order);
    }
    if (kind === "re-creation") this.#write(kind, order, dice.chance(0.6) ? order.fields : this.#newFields());
  }

  #write(kind, order, fields) {
    this.journal.note(kind, `${order.id} ${JSON.stringify(fields)}`);
    if (kind.startsWith("text")) this.#earlier.set(order, order.fields);
    this.plant.write([[order.id, fields]]);
  }

  #editTarget(kind, order, rule) {
    const { dice } = this;
    const slot = order.slots[rule.name];
    const own = rule.isLink
      ? `h${dice.between(0, 1)}`
      : String(rule.name === "priority" ? 100 + this.#serial++ : `zqhand${this.#serial++}`);
    const edited = rule.isList ? [...new Set([...dice.some(slot.items, 0.7), ...dice.some([own], 0.7)])] : [own];
    const items = { "target-edit": edited, "target-clear": [], "target-restore": this.#earlier.get(slot) ?? [] }[kind];
    const blank = dice.pick([null, rule.isList ? [] : rule.name === "component" ? "" : null]);
    this.journal.note(kind, `${order.id} ${rule.name} [${slot.items}] to [${items}]`);
    this.#earlier.set(slot, kind === "target-edit" && dice.chance(0.5) ? items : slot.items);
    this.plant.edit(order, rule, items, items.length > 0 ? undefined : blank);
  }

  #newFields() {
    return {
      description: this.#newText(),
      longText: this.dice.chance(0.4) ? this.#newText() : null,
      site: this.#site(),
    };
  }

  #newText = () => drawText(this.dice, this.#serial++, this.scenario.poisonShare);
  #site = () => (this.dice.chance(0.8) ? "north" : "south");
}
