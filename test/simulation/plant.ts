import { SPACE, viewId } from "../support/data-model.js";
import { ref } from "../support/graph.js";
import { readsChildren } from "./scenario.js";
import { ASSETS, asValue, EMAIL, isSameList, statedIn } from "./texts.js";

/** One target of one node. */
class Slot {
  items = [];
  /** Every item that the extractor has written here, and those of them that have been here ever since. */
  written = new Set();
  standing = new Set();
  /** The items as the extractor last left them. */
  left = [];
  /** The extractor's items that someone has removed, each with the node's version before that. */
  rejected = new Map();
  /** Every item that the extractor may take for removed by a person. */
  mayStayOut = new Set();
  /** When someone else last changed it, counted in changes to the plant. */
  editedAt = 0;
  /** The named limit, if any, that keeps the extractor from knowing which items are its own. */
  blurredBy;

  /** A stored answer outlives its node. */
  constructor(answer) {
    this.answer = answer;
  }
}

/** The truth about the work orders, kept beside the project. Other people's changes go through it. */
export class Plant {
  orders = new Map();
  assets = {};
  changeCount = 0;
  #childCount = 0;

  constructor(world, scenario) {
    this.project = world.project;
    this.scenario = scenario;
    this.addAssets(ASSETS);
  }

  get living() {
    return [...this.orders.values()].filter(({ isAlive }) => isAlive);
  }

  isInScope({ isAlive, fields }) {
    return isAlive && (!this.scenario.hasFilter || fields.site === "north");
  }

  addAssets(tags) {
    Object.assign(this.assets, tags);
    this.#apply(
      "Asset",
      Object.entries(tags).map(([id, name]) => [id, { name }]),
    );
  }

  /** Nodes with a blank text, which fill pages and windows at little cost. */
  addBlanks(ids) {
    this.#apply(
      "WorkOrder",
      ids.map((id) => [id, { description: " ", site: "north" }]),
    );
  }

  /** What a property should hold for a text, and whether the text also names an asset that cannot be linked. */
  truthOf(text, rule) {
    const stated = statedIn(text, rule.name);
    if (!rule.isLink) return { items: stated };
    const plain = (tag) => tag.toLowerCase().replace(/\W/g, "");
    const matches = stated.map((tag) => Object.keys(this.assets).filter((id) => plain(this.assets[id]) === tag));
    const unique = matches.filter(({ length }) => length === 1).flat();
    return { items: unique, isUnresolved: unique.length < stated.length };
  }

  /** Creates or changes nodes from `[id, fields]`, in one millisecond. `replace` empties the rest of the container. */
  write(changes, { replace = false } = {}) {
    this.changeCount++;
    for (const [id, fields] of changes) {
      const order = this.orders.get(id)?.isAlive ? this.orders.get(id) : this.#create(id);
      order.fields = { ...order.fields, ...fields };
      this.#setText(order, this.textOf(order.fields));
      if (replace && this.scenario.targetView === "WorkOrder") {
        for (const slot of Object.values(order.slots)) this.#edit(order, slot, [], order.markers.size > 0);
        order.markers.clear();
      }
    }
    this.#apply(
      "WorkOrder",
      changes.map(([id]) => [id, this.#ownFields(this.orders.get(id))]),
      replace,
    );
    if (readsChildren(this.scenario)) for (const [id] of changes) this.#writeChild(this.orders.get(id));
  }

  /** Moves an order's operation to an order that has none. Neither order's node is touched. */
  moveChild(from, to) {
    this.changeCount++;
    [to.child, from.child] = [from.child, undefined];
    [to.fields, from.fields] = [
      { ...to.fields, longText: from.fields.longText },
      { ...from.fields, longText: null },
    ];
    for (const order of [from, to]) this.#setText(order, this.textOf(order.fields));
    // CDF does not let an edge's ends change.
    const edge = { instanceType: "edge", ...ref(`to-${to.child}`) };
    if (this.scenario.hasEdges) this.project.api("POST", "/models/instances/delete", { items: [edge] });
    this.#writeChild(to);
  }

  #ownFields({ fields }) {
    return readsChildren(this.scenario) ? { ...fields, longText: null } : fields;
  }

  /** The operation that holds the long text is added, edited or deleted. */
  #writeChild(order) {
    const description = order.fields.longText?.trim() ? order.fields.longText : null;
    if (description) {
      order.child ??= `op-${this.#childCount++}`;
      if (this.scenario.hasEdges) this.#writeNote(order, description);
      else this.#apply("Operation", [[order.child, { description, order: ref(order.id) }]]);
    } else if (order.child) {
      this.project.api("POST", "/models/instances/delete", { items: [nodeId(order.child)] });
      order.child = undefined;
    }
  }

  #writeNote({ id, child }, text) {
    this.#apply("Note", [[child, { text }]]);
    const ends = { type: ref("has-note"), startNode: ref(id), endNode: ref(child) };
    this.project.api("POST", "/models/instances", {
      items: [{ instanceType: "edge", ...ref(`to-${child}`), ...ends }],
    });
  }

  edit(order, rule, items, value = asValue(rule, items)) {
    this.changeCount++;
    this.#edit(order, order.slots[rule.name], items);
    this.#apply(this.scenario.targetView, [[order.id, { [rule.name]: value }]]);
  }

  remove(order) {
    this.changeCount++;
    order.isAlive = false;
    order.version++;
    this.#setText(order, "");
    this.project.api("POST", "/models/instances/delete", { items: [nodeId(order.id)] });
  }

  #create(id) {
    const order = this.orders.get(id) ?? { id, text: "", textCount: 0, firstSeenAt: new Map(), life: 0, slots: {} };
    for (const { name } of this.scenario.rules) order.slots[name] = new Slot(order.slots[name]?.answer);
    this.orders.set(id, Object.assign(order, { isAlive: true, fields: {}, markers: new Set(), life: order.life + 1 }));
    return order;
  }

  textOf(fields) {
    const text = this.scenario.inputs.flatMap((name) => fields[name]?.trim() || []).join("\n");
    return this.scenario.redacts ? text.replace(EMAIL, "[email]") : text;
  }

  #setText(order, text) {
    if (text !== order.text) order.textCount++;
    if (!order.firstSeenAt.has(text)) order.firstSeenAt.set(text, this.changeCount);
    order.text = text;
  }

  /** A wipe shows if it takes the provenance or the timestamp too. It then hides a removal that no row has recorded. */
  #edit(order, slot, items, isPlainWipe = false) {
    if (isPlainWipe)
      for (const [item, version] of slot.rejected) if (!(order.recordedVersion > version)) slot.rejected.delete(item);
    if (isSameList(slot.items, items)) return;
    for (const item of isPlainWipe ? [] : slot.standing) slot.rejected.set(item, order.version);
    for (const item of items) slot.rejected.delete(item);
    for (const item of slot.items)
      if (!items.includes(item) && !(isPlainWipe && slot.standing.has(item))) slot.mayStayOut.add(item);
    if (!isPlainWipe) for (const item of slot.left) if (!items.includes(item)) slot.mayStayOut.add(item);
    slot.items = items;
    slot.editedAt = this.changeCount;
    slot.standing = new Set(items.filter((item) => slot.standing.has(item)));
  }

  #apply(view, changes, replace = false) {
    if (changes.length === 0) return;
    const source = { type: "view", ...viewId(view) };
    const items = changes.map(([id, properties]) => ({ ...nodeId(id), sources: [{ source, properties }] }));
    for (const { externalId, version } of this.project.api("POST", "/models/instances", { items, replace }).items) {
      if (this.orders.has(externalId)) this.orders.get(externalId).version = version;
    }
  }
}

export const nodeId = (externalId) => ({ instanceType: "node", space: SPACE, externalId });
