// What an edit makes of the code list, and of the decisions that name its codes.
import { signatureOf, stableJson } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { itemsOf } from "../extract/merge/compare.js";
import type { Review, Signature } from "../extract/merge/review.js";
import { type Code, type CodeList, variantsIn } from "../table/init/code-list.js";
import type { Choices } from "../table/init/edit.js";
import type { CodeName, Edit } from "./types.js";

const LONGEST_NAME = 200;

export interface Edited extends Choices {
  /** The codes whose decisions now count for another code of the same property. */
  renames: (CodeName & { to: string })[];
}

export function withEdit(before: Choices, edit: Edit): Edited {
  const list: CodeList = structuredClone(before.codes);
  const renames: Edited["renames"] = [];
  const groupOf = (property: string): CodeList[number] =>
    list.find((group) => group.property === property) ?? refuse(`The list has no property "${property}".`);
  const find = ({ property, name }: CodeName): Code =>
    groupOf(property).codes.find((code) => code.name === name) ?? refuse(`"${property}" has no code "${name}".`);
  const take = (name: CodeName): Code => {
    const { codes } = groupOf(name.property);
    return codes.splice(codes.indexOf(find(name)), 1)[0] as Code;
  };
  const put = (typed: string, codes: Code[]): void => {
    const property = nameOf(typed);
    if (!list.some((group) => group.property === property)) list.push({ property, codes: [] });
    groupOf(property).codes.push(...codes);
  };

  switch (edit.kind) {
    case "columns": {
      const changed = Object.entries(edit.columns).map(([role, column]) => [role, column || undefined]);
      return { ...before, columns: { ...before.columns, ...Object.fromEntries(changed) }, renames };
    }
    case "replace":
      return { ...before, codes: edit.list, renames };
    case "add":
      put(edit.property, [codeOf(edit.code.name, edit.code.variants)]);
      break;
    case "change": {
      const { name } = edit.from;
      // The texts still use the former name.
      const code = codeOf(edit.code.name, [name, ...edit.code.variants]);
      Object.assign(find(edit.from), code, { formerName: name });
      if (code.name !== name) renames.push({ ...edit.from, to: code.name });
      break;
    }
    case "merge": {
      const into = find(edit.into);
      const merged = edit.codes.filter((name) => find(name) !== into);
      const words = merged.map(take).flatMap(({ name, variants }) => [name, ...variants]);
      Object.assign(into, codeOf(into.name, [...into.variants, ...words, ...edit.words]));
      for (const name of merged) if (name.property === edit.into.property) renames.push({ ...name, to: into.name });
      break;
    }
    case "move":
      put(edit.property, edit.codes.map(take));
      break;
    case "remove":
      for (const name of edit.codes) take(name);
      break;
    case "renameProperty":
      Object.assign(groupOf(edit.property), { property: nameOf(edit.name), formerName: edit.property });
  }
  return { columns: before.columns, codes: list.filter(({ codes }) => codes.length > 0), renames };
}

function refuse(cause: string): never {
  throw new ExtractorError(`${cause} It may have been changed in another tab, or in the config.`);
}

const tidy = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, " ").trim();

function nameOf(typed: string): string {
  if (typed.length > LONGEST_NAME) throw new ExtractorError(`A name has at most ${LONGEST_NAME} characters.`);
  return tidy(typed);
}

function codeOf(typed: string, words: string[]): Code {
  const name = nameOf(typed);
  const distinct = new Map(variantsIn(tidy(words.join())).map((word) => [word.toLowerCase(), word]));
  distinct.delete(name.toLowerCase());
  return { name, variants: [...distinct.values()] };
}

/** By a property's name in the config: the name that its decisions are stored under. */
export type Identifiers = Map<string, string>;

/**
 * The decisions that an edit changes, as they must be stored now. Those for a renamed or merged code or property follow
 * it. Those for a code that has left its property are taken back, so an audit asks about their texts again.
 */
export function carriedDecisions(
  reviews: Review[],
  before: Choices & { identifiers: Identifiers },
  after: Edited & { identifiers: Identifiers },
  by: Signature,
): Review[] {
  const namesBefore = new Map([...before.identifiers].map(([name, identifier]) => [identifier, name]));
  return reviews.flatMap((review): Review[] => {
    const former = namesBefore.get(review.property);
    if (review.taken_back || former === undefined) return [];
    const group = after.codes.find(({ property, formerName = property }) => formerName === former);
    const property = after.identifiers.get(group?.property ?? former);
    const renamed = (value: Json): Json =>
      Array.isArray(value)
        ? [...new Set(value.map(renamed))]
        : (after.renames.find((one) => one.property === former && one.name === value)?.to ?? value);
    const [value, shown] = [renamed(review.value), renamed(review.answer.value)];
    const isIn = (codes: Code[] = [], item: Json): boolean => codes.some(({ name }) => name === String(item));
    const listed = before.codes.find((one) => one.property === former)?.codes;
    const isGone = itemsOf(value).some((item) => isIn(listed, item) && !isIn(group?.codes, item));
    const withdrawn = { ...review, taken_back: by };
    if (property === undefined || isGone) return [withdrawn];
    const isMergedRight = review.verdict === "corrected" && stableJson(value) === stableJson(shown);
    const verdict = isMergedRight ? "confirmed" : review.verdict;
    const carried = { ...review, property, value, verdict, answer: { ...review.answer, value: shown } };
    // A decision is stored under its property. With its own id, a rename back would meet the withdrawn one.
    if (property !== review.property) return [withdrawn, { ...carried, id: signatureOf([review.id, by.id]) }];
    return stableJson(carried) === stableJson(review) ? [] : [carried];
  });
}
