// Which answers an audit offers, and the place of each in its random order.
import { signatureOf } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import type { Column } from "../dataset/listing.js";
import type { ReviewCandidate, ReviewSource } from "../dataset/review.js";
import type { Draw, Review } from "../extract/merge/review.js";
import { type Drawn, drawOrder } from "../learn/calibration/draw.js";
import { groupBy } from "../learn/learners/values.js";
import { named } from "../report/names.js";
import { type DecisionLog, firstCurrent } from "./decision-log.js";
import type { Item } from "./items.js";

/** `size` answers, drawn evenly or in proportion to the column `by`. */
export interface AuditRequest {
  size: number;
  by?: string;
  /** Where `by` was given, for messages. */
  option?: string;
}

/** The size of an audit that has none. */
const ENDLESS = 1_000_000;

const candidateOf = ({ candidates }: Item): ReviewCandidate => candidates[0] as ReviewCandidate;

/** The latest audit goes on if it was asked for alike and is unfinished. Otherwise a new one starts. */
export function auditNameFor({ size, by }: AuditRequest, decisions: Review[]): string {
  const round = decisions.reduce(
    // The name seeds the order. With that of another export's audit, the texts that both have would come last.
    (most, { audit, other_audit }) => Math.max(most, Number.parseInt(audit ?? other_audit ?? "0", 10)),
    0,
  );
  const kind = `n${size}${by === undefined ? "" : `b${signatureOf(by.toLowerCase()).slice(0, 4)}`}`;
  const own = decisions.filter(({ audit, draw }) => audit === `${round}${kind}` && draw);
  const isUnderWay = own.length > 0 && own.filter(({ taken_back }) => !taken_back).length < size;
  return `${isUnderWay ? round : round + 1}${kind}`;
}

/** The items that this audit has decided so far, and as many more as it needs, each with its `draw`. */
export async function drawAudit(
  decisionLog: DecisionLog,
  items: Item[],
  name: string,
  request: AuditRequest,
): Promise<Item[]> {
  const { size } = request;
  const done = decisionLog.decisions.filter(({ audit, taken_back }) => audit === name && !taken_back);
  const isOpen = (item: Item): boolean => decisionLog.undecided(item).length > 0;
  const decided = new Set(items.filter((item) => decisionLog.decisionOn(candidateOf(item))?.audit === name));
  // For the case that its decision is taken back, and made anew.
  for (const item of decided) item.draw = decisionLog.decisionOn(candidateOf(item))?.draw;
  const uncoded = items.filter((item) => isOpen(item) || decided.has(item));
  const order = await inRandomOrder(decisionLog.source, uncoded, name, request);
  const earlier = groupBy(done, ({ property }) => property);
  const drawsOf = (item: Item): Draw[] =>
    earlier.get(candidateOf(item).rule.name)?.map(({ draw }) => draw as Draw) ?? [];
  const byProperty = [...groupBy(order, ({ item }) => candidateOf(item).rule.name).values()].map((own) => ({
    own,
    fixed: drawsOf((own[0] as Drawn<Item>).item),
  }));
  const placeAll = (): void => {
    for (const { own, fixed } of byProperty)
      place(
        own.filter(({ item }) => isOpen(item)),
        fixed,
      );
  };
  const inOrder = order.map(({ item }) => item);
  placeAll();
  const wanted = await firstCurrent(decisionLog, inOrder, size - done.length, (item) => isOpen(item) && !!item.draw);
  // Reading the texts has dropped the records that people changed after they were answered.
  placeAll();
  const offered = new Set([...decided, ...wanted]);
  return inOrder.filter((item) => offered.has(item));
}

/**
 * An audit that a person ends at will: its decided items, and the next `ahead` of each property. Records that came
 * after its draw, as in next month's export, had no chance to be drawn, so they start a new one.
 */
export async function drawOpenAudit(
  decisionLog: DecisionLog,
  all: Item[],
  by: string | undefined,
  ahead: number,
): Promise<{ name: string; items: Item[] }> {
  const request = { size: ENDLESS, by, option: "The cost column" };
  const isOpen = (item: Item): boolean => decisionLog.undecided(item).length > 0;
  let name = auditNameFor(request, decisionLog.decisions);
  let drawn = await drawAudit(decisionLog, all, name, request);
  if (all.some((item) => isOpen(item) && !item.draw)) {
    name = name.replace(/^\d+/, (round) => String(Number(round) + 1));
    drawn = await drawAudit(decisionLog, all, name, request);
  }
  const byProperty = [...groupBy(drawn, (item) => candidateOf(item).rule.name).values()];
  return {
    name,
    items: byProperty.flatMap((own) => {
      const next = new Set(own.filter(isOpen).slice(0, ahead));
      return own.filter((item) => next.has(item) || !isOpen(item));
    }),
  };
}

async function inRandomOrder(
  source: ReviewSource,
  items: Item[],
  seed: string,
  { by, option = "--by" }: AuditRequest,
): Promise<Drawn<Item>[]> {
  const candidates = items.map(candidateOf);
  const cells = by === undefined ? undefined : await source.amounts(candidates, (all) => amountColumn(option, by, all));
  const drawables = candidates.map(({ rule, record, textHash, rows = [record] }, index) => ({
    // Not the item's id: a run may change an answer while the audit is under way.
    id: JSON.stringify([rule.name, record, textHash]),
    amounts: cells?.[index]?.map((cell) => (typeof cell === "number" ? cell : 0)) ?? rows.map(() => 1),
    index,
  }));
  return drawOrder(drawables, seed).map((drawn) => ({ ...drawn, item: items[drawn.item.index] as Item }));
}

/**
 * Gives one property's undecided items their positions. Decided ones keep theirs, so a skipped position can only be
 * filled by an item that lies between its neighbours, and not by the next in the order.
 */
function place(open: Drawn<Item>[], decided: Draw[]): void {
  const ahead = decided.toSorted((a, b) => b.position - a.position);
  let position = 0;
  let expected: number | undefined;
  for (const [index, { item, ...drawn }] of open.entries()) {
    while ((ahead.at(-1)?.key ?? Infinity) < drawn.key) {
      const passed = ahead.pop() as Draw;
      [position, expected] = [passed.position + 1, ahead.length > 0 ? passed.next : undefined];
    }
    const following = ahead.at(-1);
    // An item before the expected one came after the draw. One behind it shows that the expected one is gone.
    const isNew = expected !== undefined && drawn.key < expected;
    if (expected !== undefined && drawn.key > expected) position++;
    if (!isNew) expected = undefined;
    const next = Math.min(open[index + 1]?.key ?? Infinity, following?.key ?? Infinity);
    const isFree = !isNew && position < (following?.position ?? Infinity);
    item.draw = isFree ? { ...drawn, position: position++, next: next === Infinity ? undefined : next } : undefined;
  }
}

function amountColumn(option: string, name: string, columns: Column[]): Column {
  const isNumber = ({ type }: Column): boolean => /^(int|float)/.test(type.type) && !type.list;
  const column = named(option, name, columns);
  if (isNumber(column)) return column;
  const others = columns.filter(isNumber).map((other) => other.name);
  const remedy = others.length > 0 ? `Use one of: ${others.join(", ")}.` : "Leave it out to draw evenly.";
  throw new ExtractorError(`${option} ${name}: ${column.doubt ?? `it does not hold numbers. ${remedy}`}`);
}
