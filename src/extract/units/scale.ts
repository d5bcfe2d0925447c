import type { PropertyType, Unit } from "../../cdf/types.js";
import type { Reading } from "../values/reading.js";
import { quantityOf, spellingKey, UnitCatalogue } from "./catalogue.js";

/** A unit as a text has it. */
export interface WrittenUnit {
  spelling: string;
  /** What it can mean in the property's quantity: none for a unit of another, and two for "mpa". */
  units: Unit[];
  /** Degrees of no named scale, which say no more than a bare number does. */
  isVague?: boolean;
}

const LONGEST_UNIT = 48;
/** The last character of a unit that does not go on, as "mm" does in "mm/yr", and "bar G" in "bar G-101". */
const UNIT_END =
  /(?:[\p{L}\p{N}](?![\p{L}\p{N}])|\p{L}(?=[x×]\d)|[#%‰°"'”″’′)℃℉](?!['\p{L}])|["”″])(?!(?<= \p{L})-\d|\/\p{L}|\^| per (?:sec|min|hour|day|week|month|year|annum))/giu;
const NO_UNIT = /^(?:[\s,.;:]|\d(?!\/))/;
/** In a text in capitals these are milli, and by the catalogue they are mega. */
const UNSURE_CAPITALS = /^M[LAV]$/;

/** One property's unit, and how other units are read and converted to it. */
export class Scale {
  readonly unit: Unit;
  readonly quantity: string;
  private readonly catalogue: UnitCatalogue;
  private readonly ownKeys: string[];

  constructor({ externalId, sourceUnit }: NonNullable<PropertyType["unit"]>, catalogue = UnitCatalogue.standard) {
    const name = externalId.replace(/.*:/, "");
    const conversion = { multiplier: Number.NaN, offset: 0 };
    const unlisted = { externalId, name, longName: name, symbol: name, aliasNames: [], quantity: "", conversion };
    this.catalogue = catalogue;
    this.unit = catalogue.unit(externalId) ?? unlisted;
    this.quantity = quantityOf(this.unit);
    this.ownKeys = [name, sourceUnit ?? name].map(spellingKey);
  }

  get symbol(): string {
    return this.unit.symbol || this.unit.name;
  }

  /** The longest unit that `text` begins with. */
  unitAt(text: string): WrittenUnit | undefined {
    if (NO_UNIT.test(text)) return undefined;
    const line = text.slice(0, LONGEST_UNIT).replace(/[\r\n\t].*/s, "");
    for (const end of [...line.matchAll(UNIT_END)].reverse()) {
      const spelling = line.slice(0, end.index + end[0].length);
      const key = spellingKey(spelling);
      if (this.isPlainDegrees(key)) return { spelling, units: [this.unit], isVague: true };
      const units = this.meaningsOf(key);
      if (units) return { spelling, units };
    }
    return undefined;
  }

  /** `number` in the property's unit, to 12 digits as CDF gives it. A difference takes no offset. */
  convert(number: number, { spelling, units }: WrittenUnit, isDifference = false): Reading<number> {
    const [from, other] = units;
    if (!from) return { problem: `is in ${spelling}, which is no unit of ${this.quantity.replaceAll("_", " ")}` };
    if (other) return { problem: `can be in ${from.symbol} or ${other.symbol}. Give the unit in its right case` };
    if (from === this.unit) return { value: number };
    const [given, wanted] = [from.conversion, this.unit.conversion];
    if (Number.isNaN(wanted.multiplier))
      return { problem: `cannot be converted to ${this.unit.externalId}, which is unknown` };
    const hasOffsets = !isDifference && quantityOf(from) === this.quantity;
    if (hasOffsets && this.isGauge && !given.offset && !this.catalogue.isAbsolute(spellingKey(spelling))) {
      return { problem: `does not say whether it is gauge or absolute, and the property is in ${this.symbol}` };
    }
    const scaled = ((number + (hasOffsets ? given.offset : 0)) * given.multiplier) / wanted.multiplier;
    // Rounded before the offset too, or 32 °F would be a hair from 0 °C.
    return { value: rounded(rounded(scaled, 14) - (hasOffsets ? wanted.offset : 0), 12) };
  }

  private get isGauge(): boolean {
    return this.quantity === "pressure" && this.unit.conversion.offset !== 0;
  }

  private isPlainDegrees(key: string): boolean {
    const isAngle = ({ externalId }: Unit): boolean => externalId === "angle:deg";
    return this.quantity === "temperature" && this.catalogue.spelledInAnyCase(key).some(isAngle);
  }

  /** Undefined for what is no unit at all. */
  private meaningsOf(key: string): Unit[] | undefined {
    const [exact, alike] = [this.catalogue.spelled(key), this.catalogue.spelledInAnyCase(key)];
    const [ownExact, ownAlike] = [this.ownOf(exact), this.ownOf(alike)];
    // Under `sourceUnit: bar`, a property in barg takes a plain "bar" as gauge.
    const isPlainGauge = this.isGauge && ownAlike.some(({ externalId }) => `${externalId}g` === this.unit.externalId);
    const isOwnName = this.ownKeys.some((own) => own.toLowerCase() === key.toLowerCase());
    if (isOwnName && (isPlainGauge || ownAlike.length === 0)) return [this.unit];
    if (ownExact.length > 0 && !UNSURE_CAPITALS.test(key)) return ownExact.includes(this.unit) ? [this.unit] : ownExact;
    // "mBar" is no slip of the shift key, as "Mbar" and "MBAR" may be.
    const milli = /^m\p{Lu}/u.test(key) ? ownAlike.filter(({ symbol }) => symbol.startsWith("m")) : [];
    if (exact.length === 0 && milli.length === 1) return milli;
    const isCaseDeliberate = exact.length > 0 && key !== key.toLowerCase() && key !== key.toUpperCase();
    if (ownAlike.length > 0 && !isCaseDeliberate) return ownAlike.includes(this.unit) ? [this.unit] : ownAlike;
    return exact.length > 0 || (alike.length > 0 && /^\S{2,}$/.test(key)) ? [] : undefined;
  }

  private ownOf(units: Unit[]): Unit[] {
    const own = units.filter((unit) => quantityOf(unit) === this.quantity);
    const isInterval = own.length === 0 && this.quantity === "temperature_interval";
    return isInterval ? units.filter((unit) => quantityOf(unit) === "temperature") : own;
  }
}

const rounded = (number: number, digits: number): number => Number(number.toPrecision(digits));

/** The unit of the stored number, as people write it where that is known. */
export function unitOf({ unit }: PropertyType): string | undefined {
  return unit && new Scale(unit).symbol;
}
