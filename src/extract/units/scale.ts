import type { PropertyType, Unit } from "../../cdf/types.js";
import type { Reading } from "../values/reading.js";
import { quantityOf, spellingKey, UnitCatalogue } from "./catalogue.js";
import { AMBIGUOUS } from "./vocabulary.js";

/** A unit as a text has it. */
export interface WrittenUnit {
  spelling: string;
  /** What it can mean in the property's quantity: none for a unit of another, and two for "mpa". */
  units: Unit[];
  /** Degrees of no named scale, which say no more than a bare number does. */
  isVague?: boolean;
  /** Its size depends on the trade or the country, as that of a ton does. */
  isAmbiguous?: boolean;
}

const LONGEST_UNIT = 48;
/** The last character of a unit. Another script may follow with no space, and so may the next term of "1h30m". */
const UNIT_END =
  /(?:[\p{L}\p{N}](?![\p{LC}\p{M}\p{N}])|\p{L}(?=[xX×]\d)|\p{Ll}(?=\d)|[#%‰°"'”″’′)}℃℉㎀-㏟](?!['\p{LC}])|["”″])(?!(?<= \p{L})-\d|\^)/gu;
/** What makes a rate of the unit before it: "mm/week" is no length. */
const DIVISOR = /^(?:\/\p{L}+| per (?:sec|min|hour|day|week|month|year|annum)\p{L}*)/iu;
/** These can be negative whatever their unit. */
const SIGNED = /^(?:electric|angle|dimensionless|power|reactive|acceleration|temperature_)/;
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

  get quantityName(): string {
    return this.quantity.replaceAll("_", " ");
  }

  /** The longest unit that `text` begins with. */
  unitAt(text: string): WrittenUnit | undefined {
    if (NO_UNIT.test(text)) return undefined;
    const line = text.slice(0, LONGEST_UNIT).replace(/(?:[\r\n\t]| \d).*/s, "");
    for (const end of [...line.matchAll(UNIT_END)].reverse()) {
      const spelling = line.slice(0, end.index + end[0].length);
      const key = spellingKey(spelling);
      if (this.isPlainDegrees(key)) return { spelling, units: [this.unit], isVague: true };
      if (this.isAmbiguous(key)) {
        return this.isOwnName(key) ? { spelling, units: [this.unit] } : { spelling, units: [], isAmbiguous: true };
      }
      const units = this.meaningsOf(key);
      const divisor = DIVISOR.exec(line.slice(spelling.length))?.[0];
      if (units) return divisor ? { spelling: spelling + divisor, units: [] } : { spelling, units };
    }
    return undefined;
  }

  /**
   * Whether the model's unit is the text's with what the words around it add: `barg` for "Überdruck 5 bar", or
   * `L/min` for "5 Liter pro Minute".
   */
  saysMore(said: WrittenUnit, written: WrittenUnit): boolean {
    const [given, stated] = [spellingKey(said.spelling), spellingKey(written.spelling)];
    const [unit] = written.units;
    if (!unit) {
      const firstOf = (key: string): Unit[] => this.catalogue.spelledInAnyCase(key.replace(/\/.*/, ""));
      return given.includes("/") && firstOf(given).some((one) => firstOf(stated).includes(one));
    }
    if (this.catalogue.isAbsolute(stated)) return false;
    const isGauge = said.units.some(({ externalId }) => externalId === `${unit.externalId}g`);
    return this.quantity === "pressure" && (isGauge || (this.catalogue.isAbsolute(given) && said.units.includes(unit)));
  }

  /** Whether `size` below zero can be meant, as 10 °F can and 150 psig cannot. */
  canBeNegative(size: number, written?: WrittenUnit): boolean {
    return SIGNED.test(this.quantity) || size <= (written?.units[0] ?? this.unit).conversion.offset;
  }

  /** `number` in the property's unit, to 12 digits as CDF gives it. A difference takes no offset. */
  convert(number: number, { spelling, units, isAmbiguous }: WrittenUnit, isDifference = false): Reading<number> {
    if (isAmbiguous)
      return { problem: `is in ${spelling}, which has several meanings and is not the property's sourceUnit` };
    const [from, other] = units;
    if (!from) return { problem: `is in ${spelling}, which is no unit of ${this.quantityName}` };
    if (other)
      return { problem: `can be in ${from.symbol} or ${other.symbol}. Give the right symbol, in its right case` };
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

  private isAmbiguous(key: string): boolean {
    return AMBIGUOUS.some(([quantity, spelling]) => quantity.test(this.quantity) && spelling.test(key));
  }

  private isOwnName(key: string): boolean {
    return this.ownKeys.some((own) => own.toLowerCase() === key.toLowerCase());
  }

  private isPlainDegrees(key: string): boolean {
    const isAngle = ({ externalId }: Unit): boolean => /^angle:(?:deg|grad)$/.test(externalId);
    return this.quantity === "temperature" && this.catalogue.spelledInAnyCase(key).some(isAngle);
  }

  /** Undefined for what is no unit at all. */
  private meaningsOf(key: string): Unit[] | undefined {
    const [exact, alike] = [this.catalogue.spelled(key), this.catalogue.spelledInAnyCase(key)];
    const [ownExact, ownAlike] = [this.ownOf(exact), this.ownOf(alike)];
    // Under `sourceUnit: bar`, a property in barg takes a plain "bar" as gauge.
    const isPlainGauge = this.isGauge && ownAlike.some(({ externalId }) => `${externalId}g` === this.unit.externalId);
    if (this.isOwnName(key) && (isPlainGauge || ownAlike.length === 0)) return [this.unit];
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
