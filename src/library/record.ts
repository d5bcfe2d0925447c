import type { Json } from "../base/json.js";
import { readCellAt } from "../table/formats/cells.js";
import type { InputTable } from "../table/input-table.js";
import type { FilledRow } from "../table/output.js";
import type { InputScan } from "../table/scan.js";
import type { ExtractedRecord, RecordError } from "./types.js";

/** Gives a row of the output as typed values. `pending` is the error of those that the call never came to. */
export function recordReader(
  input: InputTable,
  scan: InputScan,
  pending: RecordError,
): (row: FilledRow) => ExtractedRecord {
  const inputNames = new Map(input.layout.inputs.map(({ identifier, name }) => [identifier, name]));
  return ({ source, filled }) => {
    const record: ExtractedRecord = { values: {}, confidence: {}, evidence: {}, held: {}, errors: {} };
    for (const [index, { target, value, answer, fault }] of filled.entries()) {
      const { rule, column, header } = target;
      const given = (): Json => {
        const reading = readCellAt(source, column, rule.type, scan.formats[index] ?? {});
        return "value" in reading ? reading.value : (source.cells[column] ?? null);
      };
      // Records with one text share their answer, and must not share its lists and objects.
      record.values[header] = copy(value) ?? given();
      if (answer?.isHeld && answer.value !== null) record.held[header] = copy(answer.value);
      if (answer?.confidence !== undefined) record.confidence[header] = answer.confidence;
      if (answer?.evidence?.length) {
        record.evidence[header] = answer.evidence.map((own) => ({
          ...own,
          value: copy(own.value),
          input: inputNames.get(own.input) ?? own.input,
        }));
      }
      if (fault)
        record.errors[header] = fault === "pending" ? { ...pending } : { code: fault.cause, message: fault.message };
    }
    return record;
  };
}

function copy<T>(value: T): T {
  return typeof value === "object" ? structuredClone(value) : value;
}
