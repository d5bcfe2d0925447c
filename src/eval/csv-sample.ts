import { ExtractorError } from "../base/errors.js";
import { rowError } from "../base/files/errors.js";
import type { Json } from "../base/json.js";
import { listNames } from "../base/suggest.js";
import type { Node } from "../cdf/types.js";
import { itemsOf } from "../extract/merge/compare.js";
import type { Plan } from "../extract/plan/plan.js";
import { snapshotOf } from "../extract/plan/snapshot.js";
import type { Conventions } from "../extract/values/reading.js";
import type { Input } from "../extract/values/types.js";
import type { CsvConfig } from "../table/config.js";
import { rowFilter } from "../table/filters.js";
import { readCellAt } from "../table/formats/cells.js";
import { findColumn, requireColumn } from "../table/formats/columns.js";
import { conventionsOf } from "../table/formats/conventions.js";
import { markIn, noteColumnsOf, notesIn } from "../table/formats/notes.js";
import { placeOfRows } from "../table/formats/row.js";
import { isSummaryRow } from "../table/formats/summary.js";
import type { Row, Table } from "../table/formats/table.js";
import type { Layout } from "../table/layout.js";
import { askedRules, type Candidate, type Candidates } from "./asking.js";
import type { LabelledSample } from "./evaluate.js";
import { type Coded, codedOf, type TeachingRecord } from "./learning/coded.js";
import type { LabelReader } from "./scoring/labels.js";
import {
  IGNORED_FILTERS,
  isAsGoodAsBlank,
  joinedText,
  labelIsInput,
  labelsOf,
  sourcesIn,
  subjectOf,
  subjectsOf,
} from "./scoring/labels.js";
import { meansNoValue } from "./scoring/match.js";
import { shuffled } from "./scoring/sample.js";
import type { Sampling, Subject } from "./scoring/types.js";

/** A labelled file, with the first config and each config's layout. */
export interface LabelledFile {
  table: Table;
  config: CsvConfig;
  layouts: Layout[];
}

const EMPTY_LIST = /^\s*\[\s*]\s*$/;

/** The sample goes by each row's text, so it survives a sorted or re-exported file. */
export async function sampleFile(file: LabelledFile, candidates: Candidates, draw: Sampling): Promise<LabelledSample> {
  const { table, layouts } = file;
  const rules = candidates.flatMap(({ rules }) => rules);
  const subjects = subjectsOf(rules, draw.labelling, (name) => findColumn(table, name) !== undefined);
  const readerFor = labelReaders(file, subjects, draw);
  const inputsOf = (row: Row, index = 0): Input[] =>
    rowInputs(row, layouts[index] as Layout, (candidates[index] as Candidate).pipeline.plan);
  const targets = [...rules.map(({ target }) => target), ...subjects.map(({ label }) => label)];
  const rows = recordsIn(table, candidates[0]).filter(wantedRows(file, targets, candidates[0]));
  const usable = rows
    .map((row) => ({
      row,
      text: joinedText(inputsOf(row)),
      labels: labelsOf(subjects, draw.labelling, readerFor(row)),
    }))
    .filter(({ text, labels }) => text !== "" && Object.keys(labels).length > 0);
  if (usable.length === 0) {
    const remedy = 'If a blank label means "no value", add --blank-is-none.';
    const message = `${table.name}: No row has both a text and a label to score. ${remedy}`;
    throw new ExtractorError(message, { code: "too_few_labels" });
  }
  const name = repeatsNumbered();
  const chosen = shuffled(usable, draw.seed, ({ row }) => name(cellTexts(row, layouts[0] as Layout).join("\n")));
  const sample = chosen.slice(0, draw.size);
  return {
    subjects,
    records: sample.map(({ row, text, labels }) => ({ id: placeOfRows(table, row.line), text, labels })),
    inputs: candidates.map((_, index) => sample.map(({ row }) => inputsOf(row, index))),
    coded: await Promise.all(
      candidates.map((each, index) => codedIn(file, rows, each, layouts[index] as Layout, draw)),
    ),
  };
}

async function codedIn(
  file: LabelledFile,
  rows: Row[],
  candidate: Candidate,
  layout: Layout,
  draw: Sampling,
): Promise<Coded> {
  const { plan } = candidate.pipeline;
  const learnables = (await askedRules(candidate)).filter(({ rule }) => rule.learning);
  const subjects = learnables.map((each) => subjectOf(each, each.learnFrom ?? each.target));
  const readerFor = labelReaders(file, subjects, draw);
  function* records(): Generator<TeachingRecord> {
    for (const row of rows) {
      const labels = labelsOf(subjects, draw.labelling, readerFor(row));
      if (Object.keys(labels).length > 0)
        yield { id: placeOfRows(file.table, row.line), inputs: rowInputs(row, layout, plan), labels };
    }
  }
  return codedOf(records(), learnables, plan.guidance);
}

function recordsIn(table: Table, { call }: Candidate): Row[] {
  const { name, rows } = table;
  const lines = rows.filter(isSummaryRow).map(({ line }) => placeOfRows(table, line));
  if (lines.length > 0) call.log.warn(`${name}, ${listNames(lines)}: left out, as a total is no record.`);
  return rows.filter((row) => !isSummaryRow(row));
}

/** A filter on a label or a target would pick rows by their answer, or leave none. */
function wantedRows({ table, config }: LabelledFile, targets: string[], { call }: Candidate): (row: Row) => boolean {
  const columns = targets.map((name) => findColumn(table, name) ?? -1);
  const { filters } = config.config.processing;
  const kept = filters.filter(({ property }) => !columns.includes(findColumn(table, property.at(-1) ?? "") ?? -2));
  if (kept.length < filters.length) call.log.warn(IGNORED_FILTERS);
  return rowFilter(table, kept, config);
}

function labelReaders(file: LabelledFile, subjects: Subject[], draw: Sampling): (row: Row) => LabelReader {
  const { table, config } = file;
  const columns = new Map<string, { index: number; conventions: Conventions }>();
  for (const name of sourcesIn(subjects, draw.labelling)) {
    const index = requireColumn(table, name, "Correct learnFrom, --label or --listed-in.");
    columns.set(name, { index, conventions: conventionsOf(table, index, config.config.extraction) });
  }
  for (const { label } of subjects) refuseInput(file, label);
  const noteColumns = new Map(subjects.map(({ label }) => [label, noteColumnsOf(table, label)]));
  return (row) => {
    const read = (name: string, type: Subject["type"]): Json[] | "blank" => {
      const { index = -1, conventions = {} } = columns.get(name) ?? {};
      const cell = row.cells[index] ?? "";
      if (EMPTY_LIST.test(cell) || meansNoValue(cell, draw.matching)) return [];
      const reading = readCellAt(row, index, type, conventions);
      if ("value" in reading) return reading.value === null ? "blank" : itemsOf(reading.value);
      const remedy = "Correct the label or the property's type, or name it in --none.";
      throw rowError(table, row.line, `Column "${name}": ${reading.problem} ${remedy}`);
    };
    return {
      label(subject) {
        const { label, type, learns } = subject;
        const notes = notesIn(row, noteColumns.get(label) as number[]);
        // Beside a property that does not learn, a confidence may well be the user's own.
        if (markIn(learns ? notes : ["", notes[1], ""])) return "unusable";
        const cell = row.cells[columns.get(label)?.index ?? -1] ?? "";
        if (isAsGoodAsBlank([cell], subject) && !meansNoValue(cell, draw.matching)) return "blank";
        return read(label, { type: type.type, list: type.list, unit: type.unit });
      },
      names(source) {
        const names = read(source, { type: "text", list: true });
        return names === "blank" ? [] : names.map(String);
      },
    };
  };
}

function refuseInput({ table, layouts }: LabelledFile, label: string): void {
  const column = findColumn(table, label);
  if (layouts.some(({ inputs }) => inputs.some((input) => input.column === column))) throw labelIsInput(label);
}

function cellTexts(row: Row, { inputs }: Layout): string[] {
  return inputs.map(({ column }) => row.cells[column]?.trim() ?? "");
}

/** As a run would read the row from a view, redaction included. */
function rowInputs(row: Row, layout: Layout, plan: Plan): Input[] {
  const texts = cellTexts(row, layout);
  const values = Object.fromEntries(layout.inputs.map(({ identifier }, index) => [identifier, texts[index] ?? ""]));
  const { space, externalId, version } = plan.view;
  const properties = { [space]: { [`${externalId}/${version}`]: values } };
  const node: Node = { space, externalId: "row", version: 1, createdTime: 0, lastUpdatedTime: 0, properties };
  return snapshotOf(plan, node).inputs;
}

/** Rows with one text are drawn one by one, and not as a block. */
function repeatsNumbered(): (text: string) => string {
  const counts = new Map<string, number>();
  return (text) => {
    const count = (counts.get(text) ?? 0) + 1;
    counts.set(text, count);
    return `${count}:${text}`;
  };
}
