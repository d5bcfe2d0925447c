import { DIGITS } from "../page-api.js";
import type { ItemDetails, ReviewItem, Shown } from "../types.js";
import { callApi } from "./api.js";
import { isSame } from "./values.js";

const ITEMS_AHEAD = 20;
const MAX_ALTERNATIVES = 5;

/** What helps with the next few items, fetched before they are shown. */
export class Hints {
  private readonly details = new Map<string, ItemDetails | undefined>();
  private readonly shortlists = new Map<string, Shown[] | undefined>();

  constructor(private readonly onChange: () => void) {}

  prefetch(items: ReviewItem[]): void {
    for (const { id, property } of items.slice(0, ITEMS_AHEAD)) {
      this.fetchOnce(this.details, id, () => callApi("details", { item: id }));
      this.fetchOnce(this.shortlists, property, () => callApi("shortlist", { property }));
    }
  }

  /** Nothing until the details have come, so that a digit key never changes its meaning while it is shown. */
  of({ id, property, suggestion }: ReviewItem): ItemDetails | undefined {
    const details = this.details.get(id);
    if (!details) return undefined;
    const shortlist = this.shortlists.get(property) ?? [];
    const likeliest = details.alternatives.filter((one) => !isSame(one, suggestion)).slice(0, MAX_ALTERNATIVES);
    const others = shortlist.filter((option) => ![suggestion, ...likeliest].some((shown) => isSame(shown, option)));
    // With nothing to rank, each value keeps its digit from one item to the next.
    const alternatives = likeliest.length > 0 ? [...likeliest, ...others].slice(0, DIGITS) : shortlist;
    return { ...details, alternatives };
  }

  /** Hints are optional, so a failure is not shown. The next key retries it. */
  private fetchOnce<T>(known: Map<string, T | undefined>, key: string, fetch: () => Promise<T>): void {
    if (known.has(key)) return;
    known.set(key, undefined);
    fetch().then(
      (value) => {
        known.set(key, value);
        this.onChange();
      },
      () => known.delete(key),
    );
  }
}
