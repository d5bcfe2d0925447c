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

interface InputOptions extends Pick<ModelChoice, "model" | "note" | "checksModel"> {
  /** Other files train, or have trained, so this one needs no column of labels. */
  hasOtherLabels?: boolean;
}

/** Checks a config against a table, which may be a file's or a program's records. */
export async function inputTableOf(
  call: Call,
  table: OpenTable,
  config: CsvConfig,
  { model, note, checksModel, hasOtherLabels }: InputOptions,
): Promise<InputTable> {
  const layout = layoutOf(table, config, !hasOtherLabels);
  const plan = planTable(config, layout, {
    env: call.env,
    model,
    checksModel,
    hasOwnModel: call.options.model !== undefined,
    note,
  });
  for (const warning of plan.warnings) call.log.warn(warning);
  const pipeline = await loadPipeline(call, plan.config, { ...plan, checksModel });
  return inputOf(table, layout, { config, pipeline, clock: call.clock });
}

/** Another table, under the same config. */
export function readLike(input: InputTable, table: OpenTable): InputTable {
  return inputOf(table, layoutOf(table, input.config, false), input);
}

function inputOf(
  table: OpenTable,
  layout: Layout,
  { config, pipeline, clock }: Pick<InputTable, "config" | "pipeline" | "clock">,
): InputTable {
  const { filters } = config.config.processing;
  const coded = layout.outputs.flatMap(({ column, labelColumn }) => [column, labelColumn]);
  const isOfTexts = ({ property }: FilterConfig): boolean =>
    ![undefined, ...coded].includes(findColumn(table, property.at(-1) ?? ""));
  const blankMarks = blankMarksOf(table, codeColumnsOf(layout, pipeline));
  const inTargets = [...blankMarks].filter(([marked]) => layout.outputs.some(({ column }) => column === marked));
  return {
    table: withoutMarks(table, inTargets),
    blankMarks,
    config,
    layout,
    isWanted: rowFilter(table, filters, config),
    mayTrain: rowFilter(table, filters.filter(isOfTexts), config),
    clock,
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
