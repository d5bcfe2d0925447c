// What the page offers for a typed text: the values that it can mean, and the known values or link targets it finds.
import { jsonIn } from "../base/data.js";
import { isPlaceholder } from "../extract/values/placeholders.js";
import { wordMatcher } from "../report/search.js";
import { newClassesIn, readEntry } from "./entries.js";
import type { Matches, Option, Shown } from "./types.js";
import { type EditedProperty, knownValues, shown, unitShown } from "./values.js";

const LONG_DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

/** `words` are all that the option is found by. A link's has the name of its `node`. */
type Searchable = { option: Option; words: string; node?: string };

/** The known values. Undefined where there is no list of them. */
export function optionsOf(edited: EditedProperty): Option[] | undefined {
  return knownValues(edited)?.map(({ value, meaning }) => ({ entry: shown(edited, value).entries.join(), meaning }));
}

/** Sized for half a million targets. */
export class OptionSearch {
  private readonly all: Searchable[];

  constructor(private readonly edited: EditedProperty) {
    const { field, targets } = edited;
    const known = (targets && field.isCatalogue ? undefined : optionsOf(edited))?.map((option) => ({
      option,
      words: `${option.entry} ${option.meaning ?? ""}`,
    }));
    this.all = known ?? targetsOf(edited);
  }

  /** What the text means, then what it finds at the start of a word, and last a new class. */
  find(text: string, limit: number): Matches {
    if (text === "") return { options: this.all.slice(0, limit).map(({ option }) => option) };
    const { readings, problem } = readEntry(this.edited, text);
    const values = readings.filter(({ value }) => value !== null);
    const isNew = ({ value }: Shown): boolean => newClassesIn(this.edited, value).length > 0;
    const meant = values.filter((one) => !isNew(one)).map((one) => this.optionFor(one));
    const added = values.filter(isNew).map(({ entries }) => ({ entry: entries.join(), meaning: "Add as a new class" }));
    const matches = wordMatcher(text);
    const found = this.all.filter(({ words }) => matches?.(words));
    const [tagged, start] = [this.edited.index?.find(text) ?? [], text.toLowerCase()];
    const best = [
      found.filter(({ node }) => node && tagged.includes(node)),
      found.filter(({ option }) => option.entry.toLowerCase().startsWith(start)),
      found,
    ].flatMap((some) => some.slice(0, limit).map(({ option }) => option));
    const options = [...new Set([...meant, ...best])].slice(0, limit).concat(added);
    // "none" and "n/a" say that there is no value, whatever they happen to find.
    const isSole = meant.length === 1 || (meant.length === 0 && found.length === 1 && !isPlaceholder(text));
    if (!isSole) return { options, problem: options.length > 0 ? undefined : problem };
    return { options, first: spelling(options[0]?.entry ?? "") === spelling(text) ? "asTyped" : "sole" };
  }

  private optionFor({ value, entries }: Shown): Option {
    const { field, index } = this.edited;
    const entry = field.type.type === "json" && entries.length > 1 ? `[${entries.join()}]` : entries.join();
    const [target] = index?.find(entry) ?? [];
    const known = this.all.find(({ option, node }) => (node ? node === target : option.entry === entry));
    const date = field.type.type === "date" ? LONG_DATE.format(new Date(String(value))) : undefined;
    return known?.option ?? { entry, meaning: date ?? unitShown(this.edited) };
  }
}

/** Each target is named by its first tag that no other has. */
function targetsOf({ targets = [], index }: EditedProperty): Searchable[] {
  return targets.flatMap(({ node, tags, words }) => {
    const entry = tags.find((tag) => index?.find(tag).length === 1);
    const meaning = words.filter((word) => word !== tags[0] && word !== entry).join(": ") || undefined;
    return entry === undefined ? [] : [{ option: { entry, meaning }, words: [...tags, ...words].join("\n"), node }];
  });
}

/** Without case, and without the layout of JSON. */
const spelling = (text: string): string =>
  (/^[[{]/.test(text) ? JSON.stringify(jsonIn(text) ?? text) : text).toLowerCase();
