import { didYouMean, listNames } from "../../base/suggest.js";
import type { Unit } from "../../cdf/types.js";
import { gaugeOf, standardUnits } from "./standard.js";

const GAUGE_MARKS = ["g", " g", "(g)", " gauge", "(gauge)"];
const ABSOLUTE_MARKS = ["a", "(a)", " abs", "(abs)", " absolute", "(absolute)"];

export const quantityOf = ({ externalId }: { externalId: string }): string => externalId.replace(/:.*/, "");

/** Equal for two ways to type one spelling: "m³ / h" and "m3 per h". Case is kept. */
export function spellingKey(spelling: string): string {
  return spelling
    .replace(/[º˚]/g, "°")
    .replace(/[“”″]|''/g, '"')
    .replace(/[’′]/g, "'")
    .normalize("NFKC")
    .replaceAll("^", "")
    .replace(/\s+per\s+(?!cent\b)/gi, "/")
    .replace(/\s*([/(])\s*|(°)\s+/g, "$1$2")
    .replace(/[\s.·⋅*_-]+/g, " ");
}

/** Units by their ids and by their spellings. A spelling is unique only within a quantity. */
export class UnitCatalogue {
  private static builtIn?: UnitCatalogue;
  private readonly byId = new Map<string, Unit>();
  private readonly bySpelling = new Map<string, Set<Unit>>();
  private readonly byLowerCase = new Map<string, Set<Unit>>();
  private readonly absolutes = new Set<string>();

  /** CDF's units and figures come first. The standard ones add spellings, and units that CDF does not list. */
  constructor(fromCdf: Unit[] = []) {
    for (const unit of fromCdf) this.add(unit, [unit.symbol, unit.longName, ...unit.aliasNames]);
    const standard = standardUnits();
    const fitting = standard.filter((unit) => this.byId.has(unit.externalId) || hasSameBase(unit, standard, fromCdf));
    for (const unit of fitting) this.add(unit, unit.aliasNames);
    for (const unit of fitting) if (quantityOf(unit) === "pressure" && !unit.conversion.offset) this.addMarked(unit);
  }

  static get standard(): UnitCatalogue {
    UnitCatalogue.builtIn ??= new UnitCatalogue();
    return UnitCatalogue.builtIn;
  }

  unit(externalId: string): Unit | undefined {
    return this.byId.get(externalId);
  }

  spelled(key: string): Unit[] {
    return [...(this.bySpelling.get(key) ?? [])];
  }

  spelledInAnyCase(key: string): Unit[] {
    return [...(this.byLowerCase.get(key.toLowerCase()) ?? [])];
  }

  /** Whether the spelling says that a pressure is absolute, as "bara" does and "bar" does not. */
  isAbsolute(key: string): boolean {
    return this.absolutes.has(key.toLowerCase());
  }

  /** What to tell someone who gave `id`, which is not here. */
  adviceOn(id: string): string {
    const ids = [...this.byId.keys()];
    const kin = ids.filter((known) => known.startsWith(id.replace(/:.*/, ":")));
    const [meant] = this.spelledInAnyCase(spellingKey(id.replace(/.*:/, "")));
    const guess = meant ? ` Did you mean "${meant.externalId}"?` : didYouMean(id, ids);
    const remedy =
      kin.length > 0 ? `Use one of: ${listNames(kin)}` : "Give an id of CDF's catalogue, such as pressure:bar";
    return `"${id}" is not a known unit.${guess} ${remedy}.`;
  }

  private add(given: Unit, spellings: string[]): void {
    const unit = this.byId.get(given.externalId) ?? given;
    this.byId.set(unit.externalId, unit);
    for (const key of spellings.filter(Boolean).map(spellingKey)) {
      // Nobody means a thousandth of an inch by it.
      if (key === "min" && quantityOf(unit) === "length") continue;
      this.bySpelling.set(key, (this.bySpelling.get(key) ?? new Set<Unit>()).add(unit));
      this.byLowerCase.set(key.toLowerCase(), (this.byLowerCase.get(key.toLowerCase()) ?? new Set<Unit>()).add(unit));
    }
  }

  /** Any pressure can be marked as gauge or absolute, though few have an id for it. */
  private addMarked(pressure: Unit): void {
    const marked = (marks: string[]): string[] =>
      pressure.aliasNames.filter((name) => !name.includes(" ")).flatMap((name) => marks.map((mark) => name + mark));
    this.add(gaugeOf(this.byId.get(pressure.externalId) ?? pressure), marked(GAUGE_MARKS));
    this.add(pressure, marked(ABSOLUTE_MARKS));
    for (const spelling of marked(ABSOLUTE_MARKS)) this.absolutes.add(spellingKey(spelling).toLowerCase());
  }
}

/** Figures from two sources can be mixed only where both count a quantity in the same base unit. */
function hasSameBase(unit: Unit, standard: Unit[], fromCdf: Unit[]): boolean {
  const theirs = fromCdf.filter((other) => quantityOf(other) === quantityOf(unit));
  const agrees = ({ externalId, conversion }: Unit): boolean => {
    const ours = standard.find((other) => other.externalId === externalId);
    return ours !== undefined && Math.abs(ours.conversion.multiplier / conversion.multiplier - 1) < 1e-4;
  };
  return theirs.length === 0 || theirs.some(agrees);
}
