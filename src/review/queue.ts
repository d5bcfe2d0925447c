import { signatureOf } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { ReviewCandidate } from "../dataset/review.js";
import { withWords } from "../extract/merge/quotes.js";
import { recordText } from "../extract/prompt/build.js";
import { sourceOf } from "../extract/values/source.js";
import { wordMatcher } from "../report/search.js";
import { auditNameFor, drawAudit } from "./audit.js";
import { DecisionHandler } from "./decision-handler.js";
import { type DecisionLog, firstCurrent, ITEMS_PER_READ, readTexts } from "./decision-log.js";
import { checkEntries } from "./entries.js";
import { type Item, itemsFrom, mostInformativeFirst, recordCount } from "./items.js";
import { OptionSearch } from "./options.js";
import { accuracyByProperty } from "./progress.js";
import type * as api from "./types.js";
import { describeProperty, type EditedProperty, shown, verdictOn } from "./values.js";

const RECORDS_NAMED = 5;
const ALTERNATIVES = 5;
const NEIGHBOURS = 3;

export interface QueueRequest {
  /** Draws this many answers at random, held, written or blank, in place of the held ones. */
  audit?: number;
  /** The column in proportion to which an audit is drawn. */
  by?: string;
  /** Only these. By default, all. */
  properties?: string[];
  /** Tells projects of one name apart: the cluster, or the local project's file. */
  location?: string;
}

/** The held values, or an audit's sample. Texts are read as they are shown, so a long queue opens as fast as its state. */
export class Queue implements api.ReviewQueue {
  readonly about: api.QueueInfo;
  /** In the order in which they were read, which is the fastest to count. */
  private readonly byId: Map<string, Item>;
  private readonly inOrder: Item[];
  private readonly handler: DecisionHandler;
  private readonly searches = new Map<string, OptionSearch>();

  /** `accepted` may have more than the `offered`: the browser may still hold decisions made under another --property. */
  constructor(
    readonly decisionLog: DecisionLog,
    id: string,
    { offered, accepted }: { offered: Item[]; accepted: Map<string, Item> },
    /** The audit's name. */
    readonly audit?: string,
  ) {
    const {
      source: { title },
      properties,
    } = decisionLog;
    this.about = { id, title, isAudit: audit !== undefined, properties: properties.map(describeProperty) };
    this.byId = new Map(offered.map((item) => [item.id, item]));
    this.inOrder = audit ? offered : mostInformativeFirst(offered);
    this.handler = new DecisionHandler(decisionLog, audit ? this.byId : accepted, audit);
  }

  static async open(decisionLog: DecisionLog, { audit, by, properties, location = "" }: QueueRequest): Promise<Queue> {
    const { source } = decisionLog;
    const accepted = itemsFrom(await source.candidates(audit !== undefined), audit !== undefined);
    const chosen = [...accepted.values()].filter((item) => properties?.some((name) => isOf(item, name)) ?? true);
    const id = signatureOf([location, source.id, audit && [audit, properties?.toSorted(), by]]);
    if (audit === undefined) return new Queue(decisionLog, id, { offered: chosen, accepted });
    const name = auditNameFor({ size: audit, by }, decisionLog.decisions);
    const offered = await drawAudit(decisionLog, chosen, name, { size: audit, by });
    return new Queue(decisionLog, id, { offered, accepted }, name);
  }

  async page({ filter: { property, value, text = "" }, after, loaded, limit }: api.PageRequest): Promise<api.ItemPage> {
    const matches = wordMatcher(text);
    const isDue = (item: Item): boolean => isOf(item, property) && this.isOpen(item);
    const isFound = (item: Item): boolean => isDue(item) && (!matches || matches(textOf(item)));
    const hasValue = (item: Item): boolean => value === undefined || this.entriesOf(item).includes(value);
    // A search reads one more batch of texts each time, so that its first matches come at once.
    const unread = matches ? this.inOrder.filter((item) => !item.inputs && isDue(item)) : [];
    await readTexts(this.decisionLog.source, unread.splice(0, ITEMS_PER_READ));
    const start = this.inOrder.indexOf(this.byId.get(after ?? "") as Item) + 1;
    const ahead = this.inOrder.slice(start, unread[0] && this.inOrder.indexOf(unread[0]));
    const items = await firstCurrent(this.decisionLog, ahead, limit, (item) => isFound(item) && hasValue(item));
    const found = [...this.byId.values()].filter(isFound);
    return {
      items: items.map((item) => this.describe(item)),
      matching: found.filter(hasValue).length,
      values: countEntries(found.flatMap((item) => this.entriesOf(item))),
      unsearched: unread.length,
      decided: loaded?.filter((id) => this.byId.has(id) && !this.isOpen(this.byId.get(id) as Item)),
    };
  }

  get openCount(): number {
    return this.inOrder.filter((item) => this.isOpen(item)).length;
  }

  /** All undecided items, each to be described only when it is needed. */
  async undecided(): Promise<Item[]> {
    return firstCurrent(this.decisionLog, this.inOrder, this.inOrder.length, (item) => this.isOpen(item));
  }

  async details(id: string): Promise<api.ItemDetails | undefined> {
    const { source } = this.decisionLog;
    const item = this.byId.get(id);
    if (item) await readTexts(source, [item]);
    const [first] = item?.candidates ?? [];
    if (!item?.inputs || !first) return undefined;
    const reviewed = this.propertyNamed(first.rule.name);
    const { trained } = source;
    const property = (await trained?.trainedModel())?.properties.get(first.rule.name);
    const text = recordText(item.inputs, source.guidance);
    const likely = property?.reasons(text, first.answer.value).alternatives.map(({ value }) => value as Json) ?? [];
    const others = likely.filter((value) => verdictOn(reviewed, first.answer.value, value).verdict === "corrected");
    const nearest = (await trained?.neighbours(first.rule.name, text, NEIGHBOURS)) ?? [];
    return {
      alternatives: others.slice(0, ALTERNATIVES).map((value) => shown(reviewed, value)),
      neighbours: nearest.map(({ id, text, value }) => ({ id, text, label: shown(reviewed, value as Json) })),
    };
  }

  async search(property: string, text: string, limit: number): Promise<api.Matches> {
    const search = this.searches.get(property) ?? new OptionSearch(this.propertyNamed(property));
    this.searches.set(property, search);
    return search.find(text, limit);
  }

  async check(property: string, entries: string[]): Promise<api.Checked> {
    return checkEntries(this.propertyNamed(property), entries);
  }

  decide(decisions: api.Decision[]): Promise<api.DecisionOutcome[]> {
    return this.handler.decide(decisions);
  }

  async progress(): Promise<api.ReviewProgress> {
    const left = new Map<string, number>();
    let total = 0;
    for (const item of this.byId.values()) {
      const open = this.decisionLog.undecided(item);
      const name = open[0]?.rule.name;
      if (name) left.set(name, (left.get(name) ?? 0) + this.countOf(open));
      total += this.countOf(item.candidates);
    }
    const properties = accuracyByProperty(this.decisionLog).map((own) => ({ ...own, left: left.get(own.name) ?? 0 }));
    const allLeft = properties.reduce((sum, own) => sum + own.left, 0);
    return { decided: total - allLeft, left: allLeft, properties };
  }

  private countOf(candidates: ReviewCandidate[]): number {
    return this.audit ? candidates.length : recordCount(candidates);
  }

  private entriesOf(item: Item): string[] {
    const [first] = item.candidates;
    if (!first) return [];
    item.entries ??= shown(this.propertyNamed(first.rule.name), first.answer.value).entries;
    return item.entries;
  }

  private isOpen(item: Item): boolean {
    return this.decisionLog.undecided(item).length > 0;
  }

  private propertyNamed(property: string): EditedProperty {
    const reviewed = this.decisionLog.propertyNamed(property);
    if (!reviewed) throw new ExtractorError(`The config has no property "${property}".`);
    return reviewed;
  }

  describe(item: Item): api.ReviewItem {
    const open = this.decisionLog.undecided(item);
    const { rule, answer } = open[0] as ReviewCandidate;
    const names = open.slice(0, RECORDS_NAMED).flatMap(({ record, rows }) => rows ?? record);
    return {
      id: item.id,
      property: rule.name,
      inputs: item.inputs ?? [],
      evidence: withWords(answer.evidence ?? [], item.inputs ?? []),
      suggestion: shown(this.propertyNamed(rule.name), answer.value),
      confidence: answer.confidence,
      source: sourceOf(answer.model),
      by: answer.model,
      recordCount: this.countOf(open),
      records: names.slice(0, this.audit ? 1 : RECORDS_NAMED),
    };
  }
}

export const isOf = ({ candidates }: Item, property?: string): boolean =>
  !property || candidates[0]?.rule.name === property;

const textOf = ({ inputs = [] }: Item): string => inputs.map(({ text }) => text).join("\n");

function countEntries(entries: string[]): api.ItemPage["values"] {
  const counts = new Map<string, number>();
  for (const entry of entries) counts.set(entry, (counts.get(entry) ?? 0) + 1);
  return [...counts].map(([entry, count]) => ({ entry, count })).sort((a, b) => b.count - a.count);
}
