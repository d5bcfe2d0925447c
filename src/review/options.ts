// What a person can pick from: a property's allowed values, or a link's targets.

import type { ReviewedProperty } from "../dataset/review.js";
import { choicesOf } from "../extract/values/choices.js";
import { bare } from "../extract/values/reading.js";
import type { Option } from "./types.js";

/** In their bare form: the `keys` that name the option, and all the `words` that it is found by. */
type Searchable = { option: Option; keys: string[]; words: string };

/** The allowed values. Undefined where there is no list of them. */
export function optionsOf({ field }: ReviewedProperty): Option[] | undefined {
  return choicesOf(field)?.map(({ value, meaning }) => ({ entry: String(value), meaning }));
}

/** Sized for half a million targets. */
export class OptionSearch {
  private readonly all: Searchable[];

  constructor(reviewed: ReviewedProperty) {
    this.all = optionsOf(reviewed)?.map((option) => searchable(option, [option.entry])) ?? targetsOf(reviewed);
  }

  /** The one that the text names, then those that start with it, then those that hold all its words. */
  find(text: string, limit: number): Option[] {
    const [wanted, parts] = [bare(text), text.split(/\s+/).map(bare)];
    const found = this.all.filter(({ words }) => parts.every((part) => words.includes(part)));
    const named = found.filter(({ keys }) => keys.includes(wanted));
    const starting = found.filter(({ keys }) => keys.some((key) => key.startsWith(wanted)));
    const best = new Set([named, starting, found].flatMap((some) => some.slice(0, limit)));
    return [...best].slice(0, limit).map(({ option }) => option);
  }
}

/** Each target is named by its first unique tag. */
function targetsOf({ targets = [], index }: ReviewedProperty): Searchable[] {
  return targets.flatMap(({ tags, words }) => {
    const own = tags.filter((tag) => index?.find(tag).length === 1);
    const [entry] = own;
    const meaning = words.filter((word) => word !== entry).join(": ") || undefined;
    return entry === undefined ? [] : [searchable({ entry, meaning }, own)];
  });
}

function searchable(option: Option, names: string[]): Searchable {
  const keys = names.map(bare);
  return { option, keys, words: [...keys, bare(option.meaning ?? "")].join(" ") };
}
