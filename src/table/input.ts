import type { FilterConfig } from "../base/config/schema.js";
import type { ModelChoice } from "../models/default-model.js";
import type { Call } from "../run/call.js";
import { loadPipeline, type Pipeline } from "../run/pipeline.js";
import { blankMarksOf, type CodeColumn, withoutMarks } from "./blank-marks.js";
import type { CsvConfig } from "./config.js";
import { rowFilter } from "./filters.js";
import { findColumn } from "./formats/columns.js";
import type { OpenTable } from "./formats/table.js";
import type { InputTable } from "./input-table.js";
import { type Layout, layoutOf } from "./layout.js";
import { planTable } from "./plan.js";

/** Checks a config against a table, which may be a file's or a program's records. */
export async function inputTableOf(
  call: Call,
  table: OpenTable,
  config: CsvConfig,
  { model, note, checksModel }: Pick<ModelChoice, "model" | "note" | "checksModel">,
): Promise<InputTable> {
  const layout = layoutOf(table, config);
  const plan = planTable(config, layout, {
    env: call.env,
    model,
    checksModel,
    hasOwnModel: call.options.model !== undefined,
    note,
  });
  for (const warning of plan.warnings) call.log.warn(warning);
  const { filters } = config.config.processing;
  const coded = layout.outputs.flatMap(({ column, labelColumn }) => [column, labelColumn]);
  const isOfTexts = ({ property }: FilterConfig): boolean =>
    ![undefined, ...coded].includes(findColumn(table, property.at(-1) ?? ""));
  const pipeline = await loadPipeline(call, plan.config, { ...plan, checksModel });
  const blankMarks = blankMarksOf(table, codeColumnsOf(layout, pipeline));
  const inTargets = [...blankMarks].filter(([marked]) => layout.outputs.some(({ column }) => column === marked));
  return {
    table: withoutMarks(table, inTargets),
    blankMarks,
    config,
    layout,
    isWanted: rowFilter(table, filters, config),
    mayTrain: rowFilter(table, filters.filter(isOfTexts), config),
    clock: call.clock,
    pipeline,
  };
}

function codeColumnsOf({ outputs }: Layout, { plan }: Pipeline): CodeColumn[] {
  return plan.rules.flatMap(({ field }, index) => {
    const allowed = field.choices?.map(({ value }) => String(value).toLowerCase()) ?? [];
    const columns = new Set([outputs[index]?.column, outputs[index]?.labelColumn]);
    return [...columns].flatMap((column) => (column === undefined || column < 0 ? [] : { column, allowed }));
  });
}
