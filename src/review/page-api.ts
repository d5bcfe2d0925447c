// The page's script imports these types, so nothing imported here may need Node.
import { ExtractorError } from "../base/errors.js";
import type {
  Checked,
  Decision,
  DecisionOutcome,
  ItemDetails,
  ItemPage,
  Matches,
  PageRequest,
  ReviewItem,
  ReviewProgress,
  ReviewQueue,
  Shown,
} from "./types.js";

/** What the page can ask of its server. */
export interface PageApi {
  page(request: PageRequest): Promise<ItemPage>;
  details(request: { item: string }): Promise<ItemDetails>;
  search(request: { property: string; text: string }): Promise<Matches>;
  /** All values of a property that has at most nine, one for each digit key. */
  shortlist(request: { property: string }): Promise<Shown[]>;
  /** `isNew`: the last entry is an option that has that mark. */
  check(request: { property: string; entries: string[]; isNew?: boolean }): Promise<Checked>;
  decide(request: { decisions: Decision[] }): Promise<{ outcomes: DecisionOutcome[]; progress?: ReviewProgress }>;
  progress(request: object): Promise<ReviewProgress>;
}

export const DIGITS = 9;
const MAX_OPTIONS = 50;
const NO_DETAILS: ItemDetails = { alternatives: [], neighbours: [] };

export function pageApi(queue: ReviewQueue): PageApi {
  const api: PageApi = {
    page: (request) => queue.page(request),
    details: async ({ item }) => (await queue.details(item)) ?? NO_DETAILS,
    search: ({ property, text }) => queue.search(property, text, MAX_OPTIONS),
    shortlist: ({ property }) => shortlistOf(queue, property),
    check: ({ property, entries }) => queue.check(property, entries),
    progress: () => queue.progress(),
    decide: async ({ decisions }) => ({
      outcomes: await queue.decide(decisions),
      // A failure to count must not make a saved decision look unsaved.
      progress: await queue.progress().catch(() => undefined),
    }),
  };
  return queue.about.isAudit ? blinded(api) : api;
}

/** An auditor sees the text and the value, and nothing that says how likely the value is. */
function blinded(api: PageApi): PageApi {
  const bare = ({ id, property, inputs, suggestion, recordCount, records }: ReviewItem): ReviewItem => {
    return { id, property, inputs, suggestion, recordCount, records, evidence: [] };
  };
  return {
    ...api,
    details: async () => NO_DETAILS,
    async page(request) {
      // Each property has a random order of its own.
      if (request.filter.value || request.filter.text) {
        throw new ExtractorError("An audit cannot be filtered: only a random sample measures accuracy.");
      }
      const { items, matching, decided } = await api.page(request);
      return { items: items.map(bare), matching, decided, values: [] };
    },
  };
}

async function shortlistOf(queue: ReviewQueue, property: string): Promise<Shown[]> {
  const { options } = await queue.search(property, "", DIGITS + 1);
  if (options.length > DIGITS) return [];
  const checked = await Promise.all(options.map(({ entry }) => queue.check(property, [entry])));
  return checked.filter((reading) => "value" in reading);
}
