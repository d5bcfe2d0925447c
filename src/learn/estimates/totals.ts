// Each class's total, by the difference estimator of survey sampling. The report's page runs this too, so it imports nothing.

/** The class of a record that has no value. */
export const NO_VALUE = "";

/** With fewer, the share of errors is anyone's guess. */
export const FEWEST_CHECKS = 10;

/** The sample that the coded records are taken to be. An audit's sample has the audit's name. */
export const CODED_SAMPLE = "";

export const Z_95 = 1.96;
/** The coded records also train each other's learners, so their errors are not quite independent. */
const CODED_WIDENING = 1.1;

/** What one record adds. Any selection of terms gives the totals of that selection. */
export interface Term {
  amount: number;
  /** Whether `values` are a person's, or ours. */
  part: "coded" | "written" | "held";
  values: string[];
  /** The best guess, by default `values`. For a check it comes from a learner that did not see the record. */
  predicted?: string[];
  /** For a coded record of a random sample: how many unchecked records it stands for, which is 1 / chance - 1. */
  check?: { sample: string; weight: number };
  /** Records with the same number got one answer, so they are right or wrong together. */
  group?: number;
}

export interface ClassTotal {
  value: string;
  coded: number;
  written: number;
  held: number;
  /** With its 95% interval. All three are null where there are too few checks. */
  estimate: number | null;
  low: number | null;
  high: number | null;
}

export interface Totals {
  total: number;
  /** How many checks the estimate rests on. */
  checks: number;
  isEstimated: boolean;
  /** Largest first. `NO_VALUE` is one of them. */
  values: ClassTotal[];
  /** Of any class that is not among `values`. It may still have been missed. */
  unseen: ClassTotal;
}

/** A list's items each get the whole `amount`, as in a count, or share it, so that no cost is counted twice. */
export type Measure = "count" | "sum";

export const sizeOf = ({ estimate, coded, written, held }: ClassTotal): number => estimate ?? coded + written + held;

/** How many records there are, and the sum of their squared amounts. A check's amount is what it stands for. */
type Spread = { checks: number; checked: number; unchecked: number };

/** What is added up for one class. The `Spread` is that of the records for which it was predicted. */
type Sums = Spread &
  Record<Term["part"] | "predicted" | "correction" | "squaredErrors" | "wronglyGiven" | "missed", number>;

/** `checked` has the checks, for a selection that borrows those of records like its own. */
export function estimateTotals(terms: Term[], measure: Measure, checked = terms): Totals {
  const classes = new Map<string, Sums>();
  const sumsOf = (value: string): Sums => classes.get(value) ?? (classes.set(value, noSums()).get(value) as Sums);
  const sharesOf = (values: string[]): Map<string, number> =>
    new Map(
      values.length === 0 ? [[NO_VALUE, 1]] : values.map((one) => [one, measure === "sum" ? 1 / values.length : 1]),
    );

  for (const { amount, part, values } of terms) {
    for (const [value, share] of sharesOf(values)) sumsOf(value)[part] += amount * share;
  }

  const all: Spread = { checks: 0, checked: 0, unchecked: 0 };
  const uncoded = terms.filter(({ part }) => part !== "coded");
  for (const { amount, values, predicted = values } of merged(uncoded)) {
    all.unchecked += amount ** 2;
    for (const [value, share] of sharesOf(predicted)) {
      sumsOf(value).predicted += amount * share;
      sumsOf(value).unchecked += (amount * share) ** 2;
    }
  }

  const open = sumOf(uncoded, ({ amount }) => Math.abs(amount));
  const checks = merged(checked.filter(({ check }) => check));
  for (const { amount, values, predicted = values } of scaledChecks(checks, open)) {
    const [truth, guess] = [sharesOf(values), sharesOf(predicted)];
    all.checks++;
    all.checked += amount ** 2;
    for (const value of new Set([...truth.keys(), ...guess.keys()])) {
      const [sums, is, was] = [sumsOf(value), truth.get(value) ?? 0, guess.get(value) ?? 0];
      sums.correction += amount * (is - was);
      sums.squaredErrors += (amount * (is - was)) ** 2;
      sums.checks += Number(was > 0);
      sums.checked += (amount * was) ** 2;
      sums.wronglyGiven += Number(is === 0);
      sums.missed += Number(was === 0);
    }
  }

  const isEstimated = open === 0 || all.checks >= FEWEST_CHECKS;
  const z = Z_95 * (checks[0]?.check?.sample === CODED_SAMPLE ? CODED_WIDENING : 1);
  const credits = sumOf(uncoded, ({ amount }) => Math.min(0, amount));
  // A correction can exceed what a small class was given. It then gets nothing, and the others make up for it.
  const given = ({ predicted, correction }: Sums): number => Math.max(predicted + correction, Math.min(0, predicted));
  const unclipped = sumOf([...classes.values()], ({ predicted, correction }) => predicted + correction);
  const scale = unclipped > 0 ? unclipped / sumOf([...classes.values()], given) : 1;
  const totalOf = ([value, sums]: [string, Sums]): ClassTotal => {
    const { coded, written, held } = sums;
    if (!isEstimated) return { value, coded, written, held, estimate: null, low: null, high: null };
    const [estimate, margin] = [coded + given(sums) * scale, z * Math.sqrt(varianceOf(sums, all))];
    const [low, high] = [
      Math.max(estimate - margin, coded + credits),
      Math.min(estimate + margin, coded + open + credits),
    ];
    return { value, coded, written, held, estimate, low: Math.min(low, estimate), high: Math.max(high, estimate) };
  };
  const [values, unseen] = [[...classes].map(totalOf), totalOf([NO_VALUE, noSums()])];
  values.sort((a, b) => sizeOf(b) - sizeOf(a) || (a.value < b.value ? -1 : 1));
  return { total: sumOf(terms, ({ amount }) => amount), checks: checks.length, isEstimated, values, unseen };
}

/**
 * The checks, each with the amount that it stands for. Together they stand for exactly the selection's uncoded amount,
 * so a selection that is all coded is not corrected. Several samples count by their effective sizes.
 */
function scaledChecks(terms: Term[], uncodedAmount: number): Term[] {
  const samples = new Map<string, Term[]>();
  for (const term of terms) {
    const { sample = "", weight = 0 } = term.check ?? {};
    if (!samples.has(sample)) samples.set(sample, []);
    if (term.amount * weight !== 0) samples.get(sample)?.push({ ...term, amount: term.amount * weight });
  }
  const sized = [...samples.values()].map((checks) => {
    const covered = sumOf(checks, ({ amount }) => Math.abs(amount));
    return { checks, covered, size: covered && covered ** 2 / sumOf(checks, ({ amount }) => amount ** 2) };
  });
  const allSizes = sumOf(sized, ({ size }) => size);
  return sized.flatMap(({ checks, covered, size }) =>
    checks.map((term) => ({ ...term, amount: (term.amount / covered) * uncodedAmount * (size / allSizes) })),
  );
}

/**
 * The errors that were seen understate it for a class with few of them, and where the large amounts happened to be
 * right. So it is at least what the class's error rates give on the actual amounts.
 */
function varianceOf(own: Sums, all: Spread): number {
  const wronglyGiven = errorRate(own.wronglyGiven, own.checks);
  const missed = errorRate(own.missed, all.checks - own.checks);
  const expected = (key: keyof Spread): number => wronglyGiven * own[key] + missed * Math.max(0, all[key] - own[key]);
  return Math.max(own.squaredErrors, expected("checked")) + expected("unchecked");
}

/** Agresti and Coull's: two errors and two right answers are added, so that no rate is taken to be zero. */
function errorRate(errors: number, checks: number): number {
  return (errors + 2) / (checks + 4);
}

/** One term for each group, with its whole amount. */
function merged(terms: Term[]): Term[] {
  const groups = new Map<string, Term>();
  for (const term of terms.filter(({ group }) => group !== undefined)) {
    const key = JSON.stringify([term.group, term.values, term.predicted, term.check]);
    groups.set(key, { ...term, amount: term.amount + (groups.get(key)?.amount ?? 0) });
  }
  return [...terms.filter(({ group }) => group === undefined), ...groups.values()];
}

function noSums(): Sums {
  return {
    ...{ coded: 0, written: 0, held: 0, predicted: 0, correction: 0 },
    ...{ checks: 0, checked: 0, unchecked: 0, squaredErrors: 0, wronglyGiven: 0, missed: 0 },
  };
}

function sumOf<T>(items: T[], numberOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + numberOf(item), 0);
}
