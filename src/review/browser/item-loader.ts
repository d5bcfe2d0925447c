import { messageOf } from "../../base/errors.js";
import type { ItemFilter, ItemPage, ReviewItem } from "../types.js";
import { callApi } from "./api.js";

const PAGE_SIZE = 60;
const MIN_AHEAD = 40;
const RETRY_MS = 2000;
/** A search reads every text, so it waits for the end of the word. */
const TYPING_PAUSE_MS = 200;

/** The items that match one filter, fetched well before they are reached. */
export class ItemLoader {
  /** The first is the one shown. */
  ahead: ReviewItem[] = [];
  skipped: ReviewItem[] = [];
  values: ItemPage["values"] = [];
  /** Undecided items, the skipped among them. Unknown until a page has come. */
  matching?: number;
  /** The texts that a search has still to go through. */
  unsearched = 0;
  isExhausted = false;
  error?: string;
  private after?: string;
  private isFetching = false;
  private isClosed = false;

  constructor(
    readonly filter: ItemFilter,
    /** The server may not know of these decisions yet. */
    private readonly decided: ReadonlySet<string>,
    private readonly onChange: () => void,
    /** What the first page waits for. */
    ready: Promise<unknown>,
  ) {
    setTimeout(() => ready.then(() => this.fill()), filter.text ? TYPING_PAUSE_MS : 0);
  }

  remove(items: ReviewItem[]): void {
    const { length } = this.ahead;
    this.ahead = without(this.ahead, items);
    this.matching &&= this.matching - (length - this.ahead.length);
    void this.fill();
  }

  skip(items: ReviewItem[]): void {
    this.ahead = without(this.ahead, items);
    this.skipped = [...this.skipped, ...items];
    void this.fill();
  }

  putFirst(items: ReviewItem[]): void {
    const added = without(items, [...this.ahead, ...this.skipped]);
    this.matching = (this.matching ?? 0) + added.length;
    this.ahead = [...items, ...without(this.ahead, items)];
    this.skipped = without(this.skipped, items);
  }

  /** Asks for the counts as they are now. The result applies them, and drops what was decided elsewhere. */
  async recount(): Promise<() => void> {
    const loaded = [...this.ahead, ...this.skipped].map(({ id }) => id);
    const { matching, values, decided } = await callApi("page", { filter: this.filter, loaded, limit: 1 });
    const gone = new Set(decided);
    return () => {
      this.ahead = this.ahead.filter(({ id }) => !gone.has(id));
      this.skipped = this.skipped.filter(({ id }) => !gone.has(id));
      Object.assign(this, { matching, values });
      void this.fill();
    };
  }

  /** Replaces the items that are not on the screen by their present selves, and looks for more. */
  async renew(): Promise<void> {
    const request = { filter: this.filter, limit: Math.max(PAGE_SIZE, this.ahead.length) };
    const page = await callApi("page", request).catch(() => undefined);
    if (!page) return;
    const present = new Map(page.items.map((item) => [item.id, item]));
    this.ahead = this.ahead.map((item, place) => (place > 0 && present.get(item.id)) || item);
    this.take(page);
    this.onChange();
  }

  close(): void {
    this.isClosed = true;
  }

  private async fill(): Promise<void> {
    const hasEnough = this.ahead.length >= MIN_AHEAD && this.unsearched === 0;
    if (this.isFetching || this.isClosed || this.isExhausted || hasEnough) return;
    this.isFetching = true;
    try {
      this.take(await callApi("page", { filter: this.filter, after: this.after, limit: PAGE_SIZE }));
      this.error = undefined;
    } catch (error) {
      this.error = messageOf(error);
    }
    this.isFetching = false;
    setTimeout(() => this.fill(), this.error ? RETRY_MS : 0);
    this.onChange();
  }

  private take({ items, matching, values, unsearched = 0 }: ItemPage): void {
    const undecided = items.filter(({ id }) => !this.decided.has(id));
    this.ahead = [...this.ahead, ...without(undecided, [...this.ahead, ...this.skipped])];
    if (this.after === undefined || this.unsearched > 0) this.matching = matching - (items.length - undecided.length);
    this.after = items.at(-1)?.id ?? this.after;
    this.unsearched = unsearched;
    this.isExhausted = items.length < PAGE_SIZE && unsearched === 0;
    this.values = values;
  }
}

function without(items: ReviewItem[], others: ReviewItem[]): ReviewItem[] {
  const ids = new Set(others.map(({ id }) => id));
  return items.filter(({ id }) => !ids.has(id));
}
