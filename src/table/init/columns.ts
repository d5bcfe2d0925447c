// What each column of a table holds, going by its cells and not by its name.
import type { PropertyType } from "../../cdf/types.js";
import { isShortList } from "../../learn/labels/classes.js";
import { readCellAt } from "../formats/cells.js";
import { ConventionDetector, SERIAL_DAY } from "../formats/conventions.js";
import type { Row, Table } from "../formats/table.js";
import { addTo, commonestFirst, countsOf, entryIn, spread, sumOf } from "./counts.js";
import { wordsOf } from "./words.js";

const SAMPLE_ROWS = 1000;
/** Of a column's filled cells, this share must fit a type. */
const FITTING_SHARE = 0.9;
/** A column with fewer blanks is the source system's, and has nothing left to code. */
const MOST_CODED_SHARE = 0.95;
/** With fewer labels than this, it cannot be told whether a column follows from the text. */
const FEWEST_TO_TEST = 100;
/** Hours and counts are smaller. */
const LEAST_MEAN_COST = 50;
/** A column with fewer names or plain numbers is a status or a priority. */
const FEWEST_NAMED_ASSETS = 8;
const FEWEST_SERIAL_DAYS = 50;

export interface ColumnChoice {
  text: string[];
  /** Partly coded by people. */
  coded: string[];
  cost?: string;
  asset?: string;
  date?: string;
}

interface Profile {
  name: string;
  column: number;
  /** A sample of the rows in which it is filled. */
  rows: Row[];
  cells: string[];
  filledShare: number;
  distinct: string[];
  meanWords: number;
  /** Empty unless it holds numbers. */
  numbers: number[];
  isDate: boolean;
}

/** What `given` names is kept, and the rest is chosen among the other columns. `text` is empty if none has words. */
export function chooseColumns(table: Table, given: Partial<ColumnChoice> = {}): ColumnChoice {
  const all = table.columns.flatMap((name, column) => (isNamedOnce(table, name) ? profileOf(table, name, column) : []));
  const taken = new Set(Object.values(given).flat());
  const take = (choose: (free: Profile[]) => Profile[]): string[] => {
    const names = choose(all.filter(({ name, cells }) => !taken.has(name) && !cells.every(isJson))).map(
      ({ name }) => name,
    );
    for (const name of names) taken.add(name);
    return names;
  };
  const text = given.text ?? take(textsAmong);
  const date = given.date ?? take((free) => best(free, dateScore))[0];
  const cost = given.cost ?? take((free) => best(free, costScore))[0];
  const textOf = textReader(table, text);
  const coded = given.coded ?? take((free) => free.filter((profile) => isCoded(profile, textOf)));
  const asset = given.asset ?? take((free) => best(free, (profile) => assetScore(profile, textOf)))[0];
  return { text, coded, cost, asset, date };
}

/** The order number: the first column before the text whose cells differ, and are each one word with a digit. */
export function idColumnIn(table: Table, chosen: ColumnChoice): string | undefined {
  const taken = Object.values(chosen).flat();
  const before = table.columns.slice(0, table.columns.indexOf(chosen.text[0] ?? ""));
  return before.find((name, column) => {
    if (!isNamedOnce(table, name) || taken.includes(name)) return false;
    const { cells, distinct, filledShare, isDate, numbers } = profileOf(table, name, column);
    const isNumbered =
      !isDate && numbers.every(Number.isInteger) && cells.every((cell) => /^[^\s@]*\d[^\s@]*$/.test(cell));
    return isNumbered && filledShare >= FITTING_SHARE && distinct.length >= cells.length * FITTING_SHARE;
  });
}

export function textReader({ columns }: Table, names: string[]): (row: Row) => string {
  const indexes = names.map((name) => columns.indexOf(name));
  return ({ cells }) => indexes.flatMap((column) => cells[column]?.trim() || []).join("\n");
}

/** Reads a column's cells as a type. An ambiguous number or date gets either reading, which does for a ranking. */
export function cellReader(
  table: Table,
  column: number,
  rows: Row[],
): (row: Row, type: PropertyType["type"]) => unknown {
  const detector = new ConventionDetector();
  for (const { cells } of rows) detector.see(cells[column] ?? "");
  const format = detector.conventions(table.delimiter, { decimalSeparator: ".", dateOrder: "DMY", timeZone: "UTC" });
  return (row, type) => {
    const reading = readCellAt(row, column, { type }, format);
    return "value" in reading ? reading.value : null;
  };
}

const isNamedOnce = ({ columns }: Table, name: string): boolean =>
  name !== "" && columns.indexOf(name) === columns.lastIndexOf(name);

const isJson = (cell: string): boolean => /^[[{].*[\]}]$/s.test(cell);

const isFixedWidth = (numbers: number[]): boolean => new Set(numbers.map((number) => String(number).length)).size <= 1;

function profileOf(table: Table, name: string, column: number): Profile {
  const filled = table.rows.filter(({ cells }) => /[\p{L}\d]/u.test(cells[column] ?? ""));
  const rows = spread(filled, SAMPLE_ROWS);
  const cells = rows.map((row) => row.cells[column]?.trim() ?? "");
  const read = cellReader(table, column, rows);
  const fits = (...types: PropertyType["type"][]): boolean => {
    const some = spread(rows, 100);
    return some.filter((row) => types.some((type) => read(row, type) !== null)).length >= some.length * FITTING_SHARE;
  };
  const isShort = cells.filter(({ length }) => length <= 40).length >= cells.length * FITTING_SHARE;
  const isDate = isShort && fits("date", "timestamp");
  const numbers = isShort && !isDate && fits("float64") ? rows.map((row) => Number(read(row, "float64"))) : [];
  const prose = spread(cells, 100).map((cell) => wordsOf(cell).length);
  const meanWords = isDate || numbers.length > 0 ? 0 : sumOf(prose) / prose.length;
  const filledShare = filled.length / table.rows.length;
  return { name, column, rows, cells, filledShare, distinct: [...new Set(cells)], meanWords, numbers, isDate };
}

/** The first of those with the highest score, if that is above 0. */
function best(profiles: Profile[], scoreOf: (profile: Profile) => number): Profile[] {
  const scored = profiles.map((profile) => ({ profile, score: scoreOf(profile) })).filter(({ score }) => score > 0);
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, 1)
    .map(({ profile }) => profile);
}

/** The column with the most to read, and any other that is free text, as a title is beside a long text. */
function textsAmong(profiles: Profile[]): Profile[] {
  const variety = ({ distinct, cells }: Profile): number => distinct.length / cells.length;
  const wordCount = (profile: Profile): number => (profile.meanWords - 0.9) * variety(profile) * profile.filledShare;
  const [main] = best(profiles, wordCount);
  return profiles.filter((profile) => profile === main || (profile.meanWords >= 3 && variety(profile) >= 0.5));
}

/** Any column of dates beats one of serial numbers. Those are many, unlike machines, and unlike order numbers recur or have times. */
function dateScore({ isDate, filledShare, cells, distinct, numbers }: Profile): number {
  if (isDate) return 1 + filledShare;
  const isSerial = cells.filter((cell) => SERIAL_DAY.test(cell)).length >= cells.length * FITTING_SHARE;
  const isId = distinct.length === cells.length && numbers.every(Number.isInteger);
  return isSerial && !isId && distinct.length >= FEWEST_SERIAL_DAYS ? filledShare : 0;
}

/** Costs are skewed, unlike order numbers, years and readings. They tend to have cents. */
function costScore({ numbers, filledShare }: Profile): number {
  const amounts = numbers.filter((number) => number > 0).sort((a, b) => a - b);
  const middle = amounts.slice((amounts.length - 1) >> 1, (amounts.length >> 1) + 1);
  const [mean, median] = [sumOf(amounts) / amounts.length, sumOf(middle) / middle.length];
  const hasFractions = amounts.some((amount) => !Number.isInteger(amount));
  const isAmount = hasFractions || (!isFixedWidth(amounts) && new Set(amounts).size > 10);
  const isCost = isAmount && mean >= Math.max(LEAST_MEAN_COST, median * 1.2);
  return isCost ? filledShare * Math.log(2 + mean) * (hasFractions ? 2 : 1) : 0;
}

/** A category that is partly blank, and that follows from the text. A planner's name or a priority does not. */
function isCoded(profile: Profile, textOf: (row: Row) => string): boolean {
  const { cells, filledShare, isDate } = profile;
  if (isDate || filledShare > MOST_CODED_SHARE || !isShortList(cells)) return false;
  return cells.length < FEWEST_TO_TEST || followsFromText(profile, textOf);
}

function followsFromText({ cells, rows }: Profile, textOf: (row: Row) => string): boolean {
  const examples = rows.map((row, at) => ({ words: new Set(wordsOf(textOf(row))), label: cells[at] ?? "" }));
  const [known = [], unseen = []] = [0, 1].map((half) => examples.filter((_, at) => (at >> 1) % 2 === half));
  const labelsByWord = new Map<string, Map<string, number>>();
  for (const { words, label } of known)
    for (const word of words)
      addTo(
        entryIn(labelsByWord, word, () => new Map()),
        label,
      );
  const [commonest] = commonestFirst(countsOf(cells));
  const guess = (words: Set<string>): string | undefined => {
    const votes = new Map<string, number>();
    for (const word of words) {
      const labels = labelsByWord.get(word) ?? new Map<string, number>();
      const total = sumOf([...labels.values()]) + 1;
      for (const [label, count] of labels) addTo(votes, label, (count / total) ** 4);
    }
    return commonestFirst(votes)[0] ?? commonest;
  };
  const errors = unseen.filter(({ words, label }) => guess(words) !== label).length;
  return errors < 0.9 * unseen.filter(({ label }) => label !== commonest).length;
}

/** Machines recur, and tend to have tags. Unlike order types, there are many, and none has most of the rows. */
function assetScore(profile: Profile, textOf: (row: Row) => string): number {
  const { cells, distinct, filledShare, isDate, numbers } = profile;
  const isYear = numbers.length > 0 && numbers.every((number) => number >= 1900 && number <= 2100);
  const isName = !isDate && !isYear && numbers.every(Number.isInteger) && isFixedWidth(numbers);
  if (!isName || filledShare < 0.5 || distinct.length > cells.length * 0.6) return 0;
  const shares = [...countsOf(cells).values()].map((count) => count / cells.length);
  const entropy = -sumOf(shares.map((share) => share * Math.log(share)));
  const tags = distinct.filter((cell) => /\d/.test(cell) || /^\p{Lu}{1,3}$/u.test(cell)).length / distinct.length;
  const isFewNames = (tags < 0.5 || numbers.length > 0) && distinct.length < FEWEST_NAMED_ASSETS;
  if (isFewNames || Math.max(...shares) > 0.5) return 0;
  // Names that follow from the text are codes, such as a failure mode.
  if (tags < 0.5 && followsFromText(profile, textOf)) return 0;
  return filledShare * entropy * (1 + 2 * tags);
}
