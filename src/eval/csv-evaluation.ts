import type { Invocation } from "../run/operation.js";
import type { CsvConfig } from "../table/config.js";
import type { Table } from "../table/formats/table.js";
import { type Layout, layoutOf } from "../table/layout.js";
import { planTable } from "../table/plan.js";
import { sampleFile } from "./csv-sample.js";
import type { Entrant, Evaluation } from "./evaluate.js";
import { learningFrom } from "./scoring/labels.js";
import type { Sampling } from "./scoring/types.js";

interface FileContest extends Pick<Entrant, "model" | "recordsPerPrompt"> {
  table: Table;
  configs: CsvConfig[];
  /** One for each config. */
  names: string[];
  note(message: string): void;
}

/** The configs that are to be scored on a labelled file, and how its rows are drawn. */
export function fileEvaluation(
  invocation: Invocation,
  { table, configs: given, names, model, recordsPerPrompt, note }: FileContest,
  draw: Sampling,
): Pick<Evaluation, "entrants" | "draw"> {
  const configs = given.map((each) => ({ ...each, properties: learningFrom(each.properties, draw.labelling) }));
  const layouts = configs.map((config) => layoutOf(table, config));
  const entrants = layouts.map((layout, index): Entrant => {
    const plan = planTable(configs[index] as CsvConfig, layout, {
      env: invocation.options.env ?? {},
      hasOwnModel: invocation.options.model !== undefined,
      model,
      note,
    });
    return { name: names[index] ?? "", ...invocation, plan, recordsPerPrompt, namesOf: namesIn(layout) };
  });
  const labelled = { table, config: configs[0] as CsvConfig, layouts };
  return { entrants, draw: (candidates) => sampleFile(labelled, candidates, draw) };
}

function namesIn({ outputs }: Layout): Entrant["namesOf"] {
  return (rule) => {
    const output = outputs.find(({ identifier }) => identifier === rule.name);
    const target = output?.header ?? rule.target;
    const column = output?.config.learnFrom;
    const learnFrom = rule.learning && (typeof column === "string" ? column : target);
    return { name: output?.config.property ?? rule.name, target, learnFrom };
  };
}
