import { ConfigError, ExtractorError } from "../base/errors.js";
import { didYouMean, listNames } from "../base/suggest.js";
import type { NamedProperty } from "../dataset/columns.js";
import { choicesOf } from "../extract/values/choices.js";
import type { Candidates } from "./candidate.js";
import type { Labelling, Subject } from "./scoring/types.js";

/** The properties that have labels, each with the column that holds them. Refuses options that name nothing. */
export function subjectsOf(candidates: Candidates, labelling: Labelling): Subject[] {
  const [{ columns }] = candidates;
  const all = candidates.flatMap((each) => each.columns.properties);
  const distinct = all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
  const names = distinct.map(({ name }) => name);
  checkNames(labelling, names);
  const subjects = distinct.flatMap((property): Subject[] => {
    const { name, target } = property;
    const learnFrom = all.find((other) => other.name === name && other.learnFrom !== undefined)?.learnFrom;
    const label = labelling.sources.get(name) ?? learnFrom ?? [name, target].find((each) => columns.has(each));
    return label === undefined ? [] : [subjectOf(property, label, learnFrom !== undefined)];
  });
  if (subjects.length === 0) {
    const remedy = "Say where the right values are with --label PROPERTY=NAME.";
    throw new ExtractorError(`There are no labels for ${listNames(names)}. ${remedy}`, { code: "too_few_labels" });
  }
  for (const name of columnsRead(subjects, labelling))
    columns.require(name, "Correct learnFrom, --label or --listed-in.");
  const input = subjects.find(({ label }) => candidates.some((each) => each.columns.isInput(label)));
  if (!input) return subjects;
  throw new ExtractorError(
    `"${input.label}" is both a label and an input, so the model would see the answer. ` +
      "Take it out of extraction.textProperty, or give another --label.",
    { code: "invalid_config" },
  );
}

export function columnsRead(subjects: Subject[], { listings }: Labelling): string[] {
  return [...new Set([...subjects.map(({ label }) => label), ...listings.map(({ source }) => source)])];
}

export function isBlankNone({ name }: Pick<Subject, "name">, { blankIsNone }: Labelling): boolean {
  return blankIsNone === "all" || blankIsNone.includes(name);
}

function subjectOf({ name, rule: { type, field }, index }: NamedProperty, label: string, learns: boolean): Subject {
  const choices = type.type === "direct" ? undefined : choicesOf(field)?.map(({ value }) => value);
  const parts = field.parts?.map((part) => ({
    ...part,
    label,
    choices: part.choices?.map(({ value }) => value),
    field: part,
    parts: undefined,
  }));
  return { name, type: { ...type, unit: field.type.unit }, label, choices, parts, learns, index };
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
