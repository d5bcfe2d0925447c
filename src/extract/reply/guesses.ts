import { chosenDay, type LocalTime, localTime, NO_ZONE, timestampAt } from "../values/dates.js";
import { chosenReading } from "../values/numbers.js";
import { type Reading, shown } from "../values/reading.js";
import { type Clock, clocksIn, datesIn, hasLoneNumber, numbersIn, type StatedDate } from "../values/stated.js";
import { DAY_MS, offsetsAt, offsetText, zoneOffsetMs } from "../values/zones.js";
import type { Grounds } from "./grounding.js";

type Beside = { word: string; isConverted: boolean };

/** A model settles "1,500" and "03/04/2024" by guessing. Only the config's conventions may. */
export function guessedNumber(number: number, { inputs, guidance }: Grounds): string | undefined {
  const size = Math.abs(number);
  const sources = inputs.flatMap(({ text }) => numbersIn(text)).filter(({ readings }) => readings.includes(size));
  return guessed(
    sources,
    ({ readings }) => chosenReading(readings, guidance),
    (value) => value === size,
  );
}

/** The year is not judged, as many texts leave it out. */
export function guessedDay(day: string, { inputs, guidance }: Grounds): string | undefined {
  const [year = 0, month = 0, date = 0] = day.split("-").map(Number);
  const isSame = (other: string): boolean => other.endsWith(day.slice(4));
  const isSwapped = ({ numbers: [, second, third] }: StatedDate): boolean =>
    second === date && third === month && !inputs.some(({ text }) => hasLoneNumber(text, date));
  const stated = inputs.flatMap(({ text }) => datesIn(text, year));
  const sources = stated.filter((one) => Object.values(one.days).some(isSame) || (one.days.YMD && isSwapped(one)));
  // With dots, as in "14.05.24", the year is last unless the config says otherwise.
  const daysOf = ({ spelling, days }: StatedDate): StatedDate["days"] => {
    const { YMD, ...yearLast } = days;
    return guidance.dateOrder !== "YMD" && spelling.includes(".") && (days.DMY ?? days.MDY) ? yearLast : days;
  };
  return guessed(sources, (one) => chosenDay(daysOf(one), guidance), isSame);
}

/** Why an answer cannot be taken from the digits that it may come from. One that no digits spell is not judged. */
function guessed<S extends { spelling: string }, T extends string | number>(
  sources: S[],
  read: (source: S) => Reading<T>,
  isAnswer: (value: T) => boolean,
): string | undefined {
  const problems = sources.map((source) => {
    const reading = read(source);
    if ("value" in reading && isAnswer(reading.value)) return undefined;
    return `is from ${shown(source.spelling)}, which ${"problem" in reading ? reading.problem : `means ${reading.value}`}`;
  });
  return problems.every(Boolean) ? problems[0] : undefined;
}

/** A model's timestamp in UTC, by the zone in the text or else `timeZone`. Its own offset only chooses among those. */
export function groundTimestamp(raw: string, grounds: Grounds): Reading<string> {
  const answer = localTime(raw, grounds.guidance);
  if ("problem" in answer) return answer;
  const { timeZone } = grounds.guidance;
  const clocks = grounds.inputs.flatMap(({ text }) => clocksIn(text));
  const converted = asInText(answer, clocks, timeZone);
  const unknown = converted ? undefined : wordBeside(answer, clocks);
  const { wallMs, offsets } = converted ?? { ...answer, offsets: offsetsFor(answer, clocks, timeZone) };
  const problem = guessedDay(new Date(wallMs).toISOString().slice(0, 10), grounds);
  if (problem) return { problem };
  if (unknown) return inOwnZone(raw, answer, unknown, timeZone);
  const [offset, other] = new Set(offsets);
  if (offset !== undefined && other === undefined) return timestampAt(wallMs - offset);
  if (!timeZone && offset === undefined) return NO_ZONE;
  return {
    problem: "can be in several zones, or falls in a change of clocks. Give the text's time, with its UTC offset",
  };
}

/** What may be an unknown zone, beside the time that the answer shows or was converted from. */
function wordBeside({ wallMs, offsets }: LocalTime, clocks: Clock[]): Beside | undefined {
  const own = clocks.filter((clock) => shows(clock, wallMs));
  if (own.some((clock) => clock.offsets.length > 0)) return undefined;
  const mayBeConverted = ({ spelling, minute }: Clock): boolean =>
    offsets.length > 0 && /\d[:.]\d\d/.test(spelling) && (new Date(wallMs).getUTCMinutes() - minute) % 15 === 0;
  const word = (own.length > 0 ? own : clocks.filter(mayBeConverted)).find((clock) => clock.word)?.word;
  return word ? { word, isConverted: own.length === 0 } : undefined;
}

/** Only the model can tell whether the word is a zone, and it says so by an offset. */
function inOwnZone(
  raw: string,
  { wallMs, offsets: [said] }: LocalTime,
  { word, isConverted }: Beside,
  timeZone?: string,
): Reading<string> {
  const [local] = timeZone ? offsetsAt(wallMs, timeZone) : [];
  const isClaimed = said !== 0 || (local === 0 && !/z$/i.test(raw));
  if (said !== undefined && isClaimed && !isConverted) return timestampAt(wallMs - said);
  const otherwise = local === undefined ? "give null, as no timeZone is set" : `add ${offsetText(local)}`;
  return {
    problem: `has ${shown(word)} beside it. Give the text's time. If that is its zone, add its UTC offset. If not, ${otherwise}`,
  };
}

/** The text's own time, where the model has rightly converted it to another zone. */
function asInText({ wallMs, offsets: [said] }: LocalTime, clocks: Clock[], timeZone?: string): LocalTime | undefined {
  if (said === undefined || clocks.some((clock) => shows(clock, wallMs))) return undefined;
  const instant = wallMs - said;
  const configured = timeZone ? [zoneOffsetMs(instant, timeZone)] : [];
  const [offset] = clocks.flatMap((clock) =>
    (clock.offsets.length > 0 || clock.word ? clock.offsets : configured).filter((one) => shows(clock, instant + one)),
  );
  return offset === undefined ? undefined : { wallMs: instant + offset, offsets: [offset] };
}

/** Each offset that the text and `timeZone` allow the answer. */
function offsetsFor({ wallMs, offsets: said }: LocalTime, clocks: Clock[], timeZone?: string): number[] {
  const own = clocks.filter((clock) => shows(clock, wallMs));
  const configured = timeZone ? offsetsAt(wallMs, timeZone) : [];
  const beside = own.flatMap(({ offsets }) => offsets);
  if (beside.length > 0)
    return [among(beside, said), among(beside, configured)].find(({ length }) => length > 0) ?? beside;
  const isBareDate = own.length === 0 && wallMs % DAY_MS === 0;
  if (isBareDate) return timeZone ? configured : [0];
  // Models add a Z to any time, so it claims nothing.
  const claimed = said.filter((offset) => offset !== 0);
  return claimed.length > 0 ? among(claimed, [...configured, ...clocks.flatMap(({ offsets }) => offsets)]) : configured;
}

const among = (offsets: number[], others: number[]): number[] => offsets.filter((offset) => others.includes(offset));

/** "8:00" may be in the evening. */
function shows({ hour, minute }: Clock, wallMs: number): boolean {
  const time = new Date(wallMs);
  const hours = hour <= 12 ? 12 : 24;
  return minute === time.getUTCMinutes() && hour % hours === time.getUTCHours() % hours;
}
