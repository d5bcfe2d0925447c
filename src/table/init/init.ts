import { fileError } from "../../base/files/errors.js";
import type { Table } from "../formats/table.js";
import { type CodeList, type Coverage, coverageOf } from "./code-list.js";
import { type ColumnChoice, idColumnIn } from "./columns.js";
import { proposeCodes } from "./proposal.js";
import { type TableStarter, tableConfig, withFreeNames } from "./starter.js";
import { columnsOf, conventionsIn, recordsOf } from "./survey.js";
import { type TextRecord, vocabularyOf } from "./vocabulary.js";

export interface InitRequest extends Pick<TableStarter, "redact" | "llm" | "schemaAddress"> {
  /** What is left out is chosen. */
  columns?: Partial<ColumnChoice>;
  /** Default: the list comes from the file's own terms. */
  propose?(records: TextRecord[]): Promise<CodeList>;
}

export interface TableInit {
  yaml: string;
  columns: ColumnChoice;
  /** Empty, and with no coverage, where people have coded a column. */
  codes: CodeList;
  coverage?: Coverage;
}

/** A first config for a table. It writes nothing. */
export async function initTable(table: Table, request: InitRequest): Promise<TableInit> {
  const columns = columnsOf(table, request.columns);
  const found = columns.coded.length > 0 ? { codes: [] } : await codesFor(table, columns, request);
  const yaml = tableConfig({
    ...request,
    table,
    columns,
    id: idColumnIn(table, columns),
    codes: found.codes,
    conventions: conventionsIn(table, columns),
  });
  return { yaml, columns, ...found };
}

async function codesFor(
  table: Table,
  columns: ColumnChoice,
  { redact, propose }: InitRequest,
): Promise<{ codes: CodeList; coverage: Coverage }> {
  const records = recordsOf(table, columns, redact);
  const vocabulary = vocabularyOf(records);
  const codes = withFreeNames(propose ? await propose(records) : proposeCodes(vocabulary), table);
  if (codes.length > 0) return { codes, coverage: coverageOf(vocabulary, codes) };
  const remedy = "Use a larger export, or name the column of texts with --text.";
  throw fileError(
    table.name,
    undefined,
    `No term recurs in ${columns.text.join(", ")}, so no codes can be proposed. ${remedy}`,
  );
}
