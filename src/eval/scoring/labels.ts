import type { PropertyConfig } from "../../base/config/schema.js";
import { isPlainObject } from "../../base/data.js";
import { ConfigError, ExtractorError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import type { Rule } from "../../extract/merge/types.js";
import { choicesOf, readChoice } from "../../extract/values/choices.js";
import { coerce } from "../../extract/values/coerce.js";
import { partOf } from "../../extract/values/parts.js";
import type { Input } from "../../extract/values/types.js";
import { saysNothing } from "../../learn/labels/read.js";
import type { Labelling, Subject } from "./types.js";

export const IGNORED_FILTERS =
  "Filters on a label or a target are ignored, as they would pick records by their answer.";

/** A config's rule, under the names that the user knows. */
export interface NamedRule {
  name: string;
  target: string;
  /** Where its labels are, if it learns. */
  learnFrom?: string;
  rule: Rule;
}

/** One record's labels, as a file or a view holds them. */
export interface LabelReader {
  /** The label's items; "blank" where there is none, and "unusable" where it must not be scored. */
  label(subject: Subject): Json[] | "blank" | "unusable";
  names(source: string): string[];
}

/** The properties that have labels. `has` tells whether a column or property of that name exists. */
export function subjectsOf(rules: NamedRule[], labelling: Labelling, has: (name: string) => boolean): Subject[] {
  const distinct = rules.filter(({ name }, index) => rules.findIndex((other) => other.name === name) === index);
  const names = distinct.map(({ name }) => name);
  checkNames(labelling, names);
  const subjects = distinct.flatMap((named): Subject[] => {
    const { name, target } = named;
    const learnFrom = rules.find((other) => other.name === name && other.learnFrom !== undefined)?.learnFrom;
    const label = labelling.sources.get(name) ?? learnFrom ?? [name, target].find(has);
    return label === undefined ? [] : [subjectOf({ ...named, learnFrom }, label)];
  });
  if (subjects.length > 0) return subjects;
  throw new ExtractorError(
    `There are no labels for ${listNames(names)}. Say where the right values are with --label PROPERTY=NAME.`,
    { code: "too_few_labels" },
  );
}

export function subjectOf({ name, learnFrom, rule: { type, field } }: NamedRule, label: string): Subject {
  const choices = type.type === "direct" ? undefined : choicesOf(field)?.map(({ value }) => value);
  const parts = field.parts?.map((part) => ({
    ...part,
    label,
    choices: part.choices?.map(({ value }) => value),
    field: part,
    parts: undefined,
  }));
  return { name, type: { ...type, unit: field.type.unit }, label, choices, parts, learns: learnFrom !== undefined };
}

/** The labels on which a record is scored. */
export function labelsOf(subjects: Subject[], labelling: Labelling, reader: LabelReader): Record<string, Json[]> {
  const isListed = ({ name, label }: Subject): boolean =>
    labelling.listings
      .filter(({ properties }) => properties?.includes(name) ?? true)
      .every(({ source }) => reader.names(source).some((listed) => listed === name || listed === label));
  const entries = subjects.filter(isListed).flatMap((subject): [string, Json[]][] => {
    const label = reader.label(subject);
    if (label === "blank" || (label !== "unusable" && isAsGoodAsBlank(label, subject)))
      return isBlankNone(subject, labelling) ? [[subject.name, []]] : [];
    return label === "unusable"
      ? []
      : [[subject.name, label.map((item) => asFinding(asChoice(item, subject), subject))]];
  });
  return Object.fromEntries(entries);
}

/** Learning takes a label like "N/A" for a blank, unless it is one of the classes. */
export function isAsGoodAsBlank(items: Json[], subject: Subject): boolean {
  const isClass = (item: Json): boolean => subject.choices?.some((one) => one === asChoice(item, subject)) === true;
  return subject.learns === true && saysNothing(items) && !items.some(isClass);
}

/** `--label` stands in for the `learnFrom` of a property that learns. */
export function learningFrom(properties: PropertyConfig[], { sources }: Labelling): PropertyConfig[] {
  return properties.map((each) => {
    const learns = each.learnFrom ?? each.minAccuracy !== undefined;
    return learns && sources.has(each.property) ? { ...each, learnFrom: sources.get(each.property) } : each;
  });
}

export function isBlankNone({ name }: Pick<Subject, "name">, { blankIsNone }: Labelling): boolean {
  return blankIsNone === "all" || blankIsNone.includes(name);
}

/** The columns or properties that scoring reads. */
export function sourcesIn(subjects: Subject[], { listings }: Labelling): string[] {
  return [...new Set([...subjects.map(({ label }) => label), ...listings.map(({ source }) => source)])];
}

export function labelIsInput(label: string): ExtractorError {
  return new ExtractorError(
    `"${label}" is both a label and an input, so the model would see the answer. ` +
      "Take it out of extraction.textProperty, or give another --label.",
    { code: "invalid_config" },
  );
}

export function joinedText(inputs: Input[]): string {
  return inputs.map(({ text }) => text).join("\n");
}

/** A labelled finding's parts are read as an answer's are: "3 cm" is 30 in mm. One that does not fit stays, as a miss. */
function asFinding(item: Json, { parts }: Subject): Json {
  if (!parts || !isPlainObject(item)) return item;
  return Object.fromEntries(
    parts.map(({ name, field }) => {
      const result = coerce(partOf(item, name), field, {});
      return [name, "value" in result ? result.value : partOf(item, name)];
    }),
  );
}

/** "MECHANICAL" is the class `mechanical`, in a label as in an answer. */
function asChoice(item: Json, { name, type, choices }: Subject): Json {
  if (!choices || typeof item === "object") return item;
  const allowed = choices.map((value) => ({ value }));
  const reading = readChoice(String(item), allowed, { name, type });
  return "value" in reading ? reading.value : item;
}

function checkNames({ sources, blankIsNone, listings }: Labelling, known: string[]): void {
  const named = {
    "--label": [...sources.keys()],
    "--blank-is-none": blankIsNone === "all" ? [] : blankIsNone,
    "--listed-in": listings.flatMap(({ properties = [] }) => properties),
  };
  const problems = Object.entries(named).flatMap(([key, names]) =>
    names
      .filter((name) => !known.includes(name))
      .map((name) => ({
        key,
        message: `"${name}" is not extracted.${didYouMean(name, known)} Use one of: ${listNames(known)}.`,
      })),
  );
  if (problems.length > 0) throw new ConfigError(problems, "invalid_options");
}
