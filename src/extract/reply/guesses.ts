import { chosenDay, type LocalTime, localTime, NO_ZONE, timestampAt } from "../values/dates.js";
import { chosenReading } from "../values/numbers.js";
import { type Reading, shown } from "../values/reading.js";
import { type Clock, clocksIn, datesIn, numbersIn, type Stated } from "../values/stated.js";
import { DAY_MS, offsetsAt, zoneOffsetMs } from "../values/zones.js";
import type { Grounds } from "./grounding.js";

/** A model settles "1,500" and "03/04/2024" by guessing. Only the config's conventions may. */
export function guessedNumber(number: number, { inputs, guidance }: Grounds): string | undefined {
  const stated = inputs.flatMap(({ text }) => numbersIn(text));
  return guessed(Math.abs(number), stated, (readings) => chosenReading(readings, guidance));
}

export function guessedDay(day: string, { inputs, guidance }: Grounds): string | undefined {
  const stated = inputs.flatMap(({ text }) => datesIn(text, day.slice(0, 4)));
  return guessed(day, stated, (readings) => chosenDay(readings, guidance));
}

/** Why `value` cannot be taken from the digits that could mean it. One that no digits spell is not judged. */
function guessed<T extends string | number>(
  value: T,
  stated: Stated<T>[],
  choose: (readings: T[]) => Reading<T>,
): string | undefined {
  const sources = stated.filter(({ readings }) => readings.includes(value));
  const problems = sources.map(({ spelling, readings }) => {
    const reading = choose(readings);
    if ("value" in reading && reading.value === value) return undefined;
    return `is from ${shown(spelling)}, which ${"problem" in reading ? reading.problem : `means ${reading.value}`}`;
  });
  return problems.every(Boolean) ? problems[0] : undefined;
}

/** A model's timestamp in UTC, by the zone in the text or else `timeZone`. Its own offset only chooses among those. */
export function groundTimestamp(raw: string, grounds: Grounds): Reading<string> {
  const answer = localTime(raw, grounds.guidance);
  if ("problem" in answer) return answer;
  const { timeZone } = grounds.guidance;
  const clocks = grounds.inputs.flatMap(({ text }) => clocksIn(text));
  const { wallMs, offsets } = asInText(answer, clocks, timeZone) ?? {
    ...answer,
    offsets: offsetsFor(answer, clocks, timeZone),
  };
  const problem = guessedDay(new Date(wallMs).toISOString().slice(0, 10), grounds);
  if (problem) return { problem };
  const [offset, other] = new Set(offsets);
  if (offset !== undefined && other === undefined) return timestampAt(wallMs - offset);
  if (!timeZone && offset === undefined) return NO_ZONE;
  return {
    problem: "can be in several zones, or falls in a change of clocks. Give the text's time, with its UTC offset",
  };
}

/** The text's own time, where the model has rightly converted it to another zone. */
function asInText({ wallMs, offsets: [said] }: LocalTime, clocks: Clock[], timeZone?: string): LocalTime | undefined {
  if (said === undefined || clocks.some((clock) => shows(clock, wallMs))) return undefined;
  const instant = wallMs - said;
  const configured = timeZone ? [zoneOffsetMs(instant, timeZone)] : [];
  const [offset] = clocks.flatMap((clock) =>
    (clock.offsets.length > 0 ? clock.offsets : configured).filter((one) => shows(clock, instant + one)),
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
