import { ExtractorError } from "../base/errors.js";
import { didYouMean, listNames } from "../base/suggest.js";
import { looseName } from "../table/formats/columns.js";

/** The one that an option names. An exact name wins over one that differs in case or spacing. */
export function named<T extends { name: string }>(option: string, given: string, among: T[]): T {
  const found =
    among.find(({ name }) => name === given) ?? among.find(({ name }) => looseName(name) === looseName(given));
  if (found) return found;
  const names = among.map(({ name }) => name);
  const remedy = names.length > 0 ? `Use one of: ${listNames(names)}.` : "There is none, so leave the option out.";
  throw new ExtractorError(`${option} ${given} is not one of its choices.${didYouMean(given, names)} ${remedy}`);
}

/** Those that `--property` names, by their own names or their targets'. With none named, all. */
export function chosenProperties<T extends { name: string; target: string }>(all: T[], given: string[] = []): T[] {
  const isName = (wanted: string): boolean => all.some(({ name }) => name === wanted);
  const targets = all.map((property) => ({ name: property.target, property }));
  const chosen = given.map((wanted) =>
    isName(wanted) ? named("--property", wanted, all) : named("--property", wanted, targets).property,
  );
  return given.length > 0 ? all.filter((property) => chosen.includes(property)) : all;
}
