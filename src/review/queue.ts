import { ExtractorError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { itemsOf } from "../extract/merge/compare.js";
import { recordText } from "../extract/prompt/build.js";
import { sourceOf } from "../extract/values/source.js";
import type { Learnable } from "../learn/labels.js";
import { Desk } from "./desk.js";
import { type Draw, drawFor, type Item, inRandomOrder, itemsFrom, mostTeachingFirst, recordCount } from "./items.js";
import { type Ledger, readTexts } from "./ledger.js";
import { OptionSearch } from "./options.js";
import { measures } from "./progress.js";
import type { Reviewable } from "./source.js";
import type * as api from "./types.js";
import { checkValue, describeProperty, entryOf, shown, verdictOn } from "./values.js";

const ITEMS_A_READ = 5000;
const RECORDS_NAMED = 5;
const ALTERNATIVES = 5;
const NEIGHBOURS = 3;

export interface QueueRequest {
  /** Draws this many answers at random, held or written, in place of the held ones. */
  audit?: number;
  /** Only these. By default, all. */
  properties?: string[];
}

/** The held values, or an audit's draw. Texts are read as they are shown, so a long queue opens as fast as its state. */
export class Queue implements api.ReviewQueue {
  readonly about: api.QueueFacts;
  private readonly desk: Desk;
  private readonly searches = new Map<string, OptionSearch>();

  private constructor(
    readonly ledger: Ledger,
    /** As they were read, which is also the order in which they are fastest to count. */
    private readonly byId: Map<string, Item>,
    private readonly inOrder: Item[],
    readonly draw: Draw | undefined,
  ) {
    const { id, title, subjects } = ledger.source;
    const isAudit = draw !== undefined;
    this.about = { id: isAudit ? `${id} audit` : id, title, isAudit, properties: subjects.map(describeProperty) };
    this.desk = new Desk(ledger, this.byId, draw?.name);
  }

  static async open(ledger: Ledger, { audit, properties }: QueueRequest): Promise<Queue> {
    const all = await ledger.source.candidates(audit !== undefined);
    const chosen = properties ? all.filter(({ rule }) => properties.includes(rule.name)) : all;
    const byId = itemsFrom(chosen, audit !== undefined);
    if (audit === undefined) return new Queue(ledger, byId, mostTeachingFirst([...byId.values()]), undefined);
    const draw = drawFor(audit, ledger.decisions);
    const items = await drawn(ledger, inRandomOrder([...byId.values()], draw), draw);
    return new Queue(ledger, new Map(items.map((item) => [item.id, item])), items, draw);
  }

  async page({ filter: { property, value, text = "" }, after, limit }: api.PageRequest): Promise<api.ItemPage> {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const isDue = (item: Item): boolean => isOf(item, property) && this.isOpen(item);
    const isFound = (item: Item): boolean => isDue(item) && holdsAll(item, words);
    const hasValue = (item: Item): boolean => value === undefined || entriesOf(item).includes(value);
    // A search reads one more lot of texts each time, so that its first matches come at once.
    const unread = words.length > 0 ? this.inOrder.filter((item) => !item.inputs && isDue(item)) : [];
    await readTexts(this.ledger.source, unread.splice(0, ITEMS_A_READ));
    const start = this.inOrder.indexOf(this.byId.get(after ?? "") as Item) + 1;
    const ahead = this.inOrder.slice(start, unread[0] && this.inOrder.indexOf(unread[0]));
    const items = await firstCurrent(this.ledger, ahead, limit, (item) => isFound(item) && hasValue(item));
    const found = [...this.byId.values()].filter(isFound);
    return {
      items: items.map((item) => this.describe(item)),
      matching: found.filter(hasValue).length,
      values: countEntries(found),
      unsearched: unread.length,
    };
  }

  async details(id: string): Promise<api.ItemDetails | undefined> {
    const { source } = this.ledger;
    const item = this.byId.get(id);
    if (item) await readTexts(source, [item]);
    const [first] = item?.candidates ?? [];
    if (!item?.inputs || !first) return undefined;
    const subject = this.subject(first.rule.name);
    const property = (await source.learned())?.properties.get(first.rule.name);
    const text = recordText(item.inputs, source.guidance);
    const likely = property?.reasons(text, first.answer.value).alternatives.map(({ value }) => value as Json) ?? [];
    const others = likely.filter((value) => verdictOn(subject, first.answer.value, value).verdict === "corrected");
    const nearest = property?.nearest(text, NEIGHBOURS) ?? [];
    return {
      alternatives: others.slice(0, ALTERNATIVES).map(shown),
      neighbours: nearest.map(({ id, text, value }) => ({ id, text, label: shown(value as Json) })),
    };
  }

  async search(property: string, text: string, limit: number): Promise<api.Option[]> {
    const search = this.searches.get(property) ?? new OptionSearch(this.subject(property));
    this.searches.set(property, search);
    return search.find(text, limit);
  }

  async check(property: string, entries: string[]): Promise<api.Checked> {
    const subject = this.subject(property);
    const { guidance } = this.ledger.source;
    // Entries are shown with a decimal point, whatever the texts have.
    const isFloat = subject.field.type.type.startsWith("float");
    const items = entries.map((entry) => (isFloat && /^-?\d+\.\d+$/.test(entry.trim()) ? Number(entry) : entry));
    const given = subject.field.type.list || items.length > 1 ? items : (items[0] ?? null);
    return checkValue(subject, given, guidance);
  }

  decide(decisions: api.Decision[]): Promise<api.DecisionOutcome[]> {
    return this.desk.decide(decisions);
  }

  async progress(): Promise<api.ReviewProgress> {
    const left = new Map<string, number>();
    let total = 0;
    for (const item of this.byId.values()) {
      const open = this.ledger.undecided(item);
      const name = open[0]?.rule.name;
      if (name) left.set(name, (left.get(name) ?? 0) + this.countOf(open));
      total += this.countOf(item.candidates);
    }
    const properties = measures(this.ledger).map((own) => ({ ...own, left: left.get(own.name) ?? 0 }));
    const allLeft = properties.reduce((sum, own) => sum + own.left, 0);
    return { decided: total - allLeft, left: allLeft, properties };
  }

  private countOf(candidates: Reviewable[]): number {
    return this.draw ? candidates.length : recordCount(candidates);
  }

  private isOpen(item: Item): boolean {
    return this.ledger.undecided(item).length > 0;
  }

  private subject(property: string): Learnable {
    const subject = this.ledger.subjectOf(property);
    if (!subject) throw new ExtractorError(`The config has no property "${property}".`);
    return subject;
  }

  private describe(item: Item): api.ReviewItem {
    const open = this.ledger.undecided(item);
    const { rule, answer } = open[0] as Reviewable;
    const names = open.slice(0, RECORDS_NAMED).flatMap(({ record, rows }) => rows ?? record);
    return {
      ...{ id: item.id, property: rule.name, inputs: item.inputs ?? [], evidence: answer.evidence ?? [] },
      ...{ suggestion: shown(answer.value), confidence: answer.confidence },
      ...{ source: sourceOf(answer.model), by: answer.model },
      ...{ recordCount: this.countOf(open), records: names.slice(0, this.draw ? 1 : RECORDS_NAMED) },
    };
  }
}

/** What the draw has decided so far, and as many more as it lacks. */
async function drawn(ledger: Ledger, shuffled: Item[], { name, size }: Draw): Promise<Item[]> {
  const doneCount = ledger.decisions.filter(({ audit, taken_back }) => audit === name && !taken_back).length;
  const rest = new Set(
    await firstCurrent(ledger, shuffled, size - doneCount, (item) => ledger.undecided(item).length > 0),
  );
  return shuffled.filter(
    (item) => rest.has(item) || item.candidates.some((one) => ledger.decisionOn(one)?.audit === name),
  );
}

/** The first wanted items that are as they were answered, with their texts. */
async function firstCurrent(
  ledger: Ledger,
  items: Item[],
  limit: number,
  isWanted: (item: Item) => boolean,
): Promise<Item[]> {
  const found: Item[] = [];
  for (let next = 0, step = limit; found.length < limit && next < items.length; step *= 2) {
    const part: Item[] = [];
    while (part.length < Math.min(step, ITEMS_A_READ) && next < items.length) {
      const item = items[next++] as Item;
      if (isWanted(item)) part.push(item);
    }
    await readTexts(ledger.source, part);
    found.push(...part.filter(isWanted));
  }
  return found.slice(0, limit);
}

const isOf = ({ candidates }: Item, property?: string): boolean => !property || candidates[0]?.rule.name === property;

const entriesOf = ({ candidates }: Item): string[] => itemsOf(candidates[0]?.answer.value ?? null).map(entryOf);

function holdsAll({ inputs = [] }: Item, words: string[]): boolean {
  if (words.length === 0) return true;
  const text = inputs.map(({ text }) => text.toLowerCase()).join("\n");
  return words.every((word) => text.includes(word));
}

function countEntries(items: Item[]): api.ItemPage["values"] {
  const counts = new Map<string, number>();
  for (const item of items) for (const entry of entriesOf(item)) counts.set(entry, (counts.get(entry) ?? 0) + 1);
  return [...counts].map(([entry, count]) => ({ entry, count })).sort((a, b) => b.count - a.count);
}
