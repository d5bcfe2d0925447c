// A first code list, from a file's vocabulary.
import type { CodeList } from "./code-list.js";
import { countsOf, sumOf } from "./counts.js";
import type { Term, Vocabulary } from "./vocabulary.js";

const MOST_CODES = 60;
const LEAST_SHARE = 0.002;
/** A term adds nothing if this share of its records have one and the same better term. */
const REDUNDANT_SHARE = 0.8;
/** Verbs such as "replace" start their titles this often. */
const OPENING_SHARE = 0.7;
/** Of the uses of one side's terms. */
const LEAST_OPENER_USES = 0.1;
/** How often the problems open a title, next to the actions. */
const MOST_OPENING_RATIO = 0.6;
/** A term is in the wrong group if this share of its records have another term of that group. */
const MISPLACED_SHARE = 0.25;
const FEWEST_IN_GROUP = 2;
const STARTS = 20;
/** In the order of `groupsOf`. */
const ROLES = ["component", "problem", "action"];
/** Where fewer texts start with an action, they are no work orders' titles, and the groups may be about anything. */
const LEAST_ACTION_SHARE = 0.15;

/** The best terms, in up to three groups. Those whose roles cannot be told are numbered. */
export function proposeCodes({ records, terms }: Vocabulary): CodeList {
  const chosen: Term[] = [];
  const shared: number[][] = [];
  const holders: Set<number>[] = [];
  for (const term of terms) {
    if (chosen.length === MOST_CODES) break;
    if (term.isDependent && term.openingShare < OPENING_SHARE) continue;
    if (term.isCombination || term.records.length < records.length * LEAST_SHARE) continue;
    const overlaps = holders.map((holder) => term.records.filter((record) => holder.has(record)).length);
    const repeats = ({ name }: Term, at: number): boolean =>
      term.name.includes(name) && (overlaps[at] ?? 0) >= term.records.length * REDUNDANT_SHARE;
    if (chosen.some(repeats)) continue;
    for (const [at, row] of shared.entries()) row.push(overlaps[at] ?? 0);
    shared.push([...overlaps, 0]);
    holders.push(new Set(term.records));
    chosen.push(term);
  }
  const sides = sidesOf(shared);
  const halves = [true, false].map((side) => chosen.filter((_, at) => sides[at] === side));
  const groups = halves.every(({ length }) => length >= FEWEST_IN_GROUP) ? groupsOf(halves) : [chosen];
  const hasRoles = groups.length === ROLES.length && usesOf(groups[2] ?? []) >= records.length * LEAST_ACTION_SHARE;
  const ordered = hasRoles ? groups : groups.filter(({ length }) => length > 0).sort((a, b) => b.length - a.length);
  return ordered.map((group, index) => ({
    property: (hasRoles && ROLES[index]) || `group${index + 1}`,
    codes: chosen.filter((term) => group.includes(term)).map(({ name, variants }) => ({ name, variants })),
  }));
}

const usesOf = (terms: Term[]): number => sumOf(terms.map(({ records }) => records.length));

/**
 * A text tends to name one component and one problem, so the values of one property seldom meet. This finds the two
 * sides within which terms meet least, against what their frequencies predict: the split of lowest modularity.
 */
function sidesOf(shared: number[][]): boolean[] {
  const links = shared.map((row) => row.map(Math.sqrt));
  const degrees = links.map(sumOf);
  const total = sumOf(degrees) || 1;
  const excess = links.map((row, a) =>
    row.map((link, b) => (a === b ? 0 : link - ((degrees[a] ?? 0) * (degrees[b] ?? 0)) / total)),
  );
  const pullOn = (row: number[], sides: boolean[]): number => sumOf(row.map((link, at) => (sides[at] ? link : -link)));
  const splits = excess.slice(0, STARTS).map((start) => {
    const sides = start.map((link) => link > 0);
    for (let round = 0; round < 10; round++)
      for (const [at, row] of excess.entries()) sides[at] = pullOn(row, sides) < 0;
    return { sides, modularity: sumOf(excess.map((row, at) => pullOn(row, sides) * (sides[at] ? 1 : -1))) };
  });
  return splits.sort((a, b) => a.modularity - b.modularity)[0]?.sides ?? [];
}

/** The side that has the actions has the problems too, and the other has the components. */
function groupsOf(halves: Term[][]): Term[][] {
  const parted = halves.map(withOpenersApart).sort((a, b) => a.length - b.length);
  const [components = [], problems = [], actions, ...more] = parted.flat();
  if (!actions || more.length > 0) return parted.flat();
  const kept = seldomMeeting(problems);
  return [[...components, ...problems.filter((term) => !kept.includes(term))], kept, actions];
}

/** A part such as "hose" can fall among the problems. But it often meets one, and a text seldom names two problems. */
function seldomMeeting(terms: Term[]): Term[] {
  const counts = countsOf(terms.flatMap(({ records }) => records));
  const excess = terms.map(
    ({ records }) => records.filter((record) => counts.get(record) !== 1).length - records.length * MISPLACED_SHARE,
  );
  const most = Math.max(...excess);
  return most > 0 && terms.length > FEWEST_IN_GROUP ? seldomMeeting(terms.toSpliced(excess.indexOf(most), 1)) : terms;
}

/**
 * What was done falls on one side with what was wrong, and differs from it in opening the text. Where the verb comes
 * last, all the components open it about as often, and are not parted.
 */
function withOpenersApart(terms: Term[]): Term[][] {
  const openers = terms.filter(({ openingShare }) => openingShare >= OPENING_SHARE);
  const isCommon = usesOf(openers) >= usesOf(terms) * LEAST_OPENER_USES;
  const others = terms.filter((term) => !openers.includes(term));
  const opening = (some: Term[]): number =>
    sumOf(some.map(({ openingShare, records }) => openingShare * records.length)) / usesOf(some);
  const isApart = isCommon && openers.length >= FEWEST_IN_GROUP && openers.length <= others.length;
  return isApart && opening(others) < opening(openers) * MOST_OPENING_RATIO ? [others, openers] : [terms];
}
