import type { CommandEntry } from "../command.js";

/** In the order of the help. Only the command that is run is loaded. */
export const commands: CommandEntry[] = [
  {
    name: "open",
    summary: "code a CSV or workbook in one page: make a code list, review, and see the report",
    load: () => import("./open.js"),
  },
  {
    name: "demo",
    summary: "extract from a few synthetic work orders, with no CDF and no key",
    load: () => import("./demo.js"),
  },
  {
    name: "extract",
    summary: "write a CSV or workbook back with the extracted columns, with no CDF and no data model",
    load: () => import("./extract.js"),
  },
  { name: "init", summary: "write a commented config from a file or a view", load: () => import("./init.js") },
  {
    name: "check",
    summary: "verify the config, access, views and model, and write nothing",
    load: () => import("./check.js"),
  },
  {
    name: "preview",
    summary: "try a few records, and estimate the cost and time of a whole view or file",
    load: () => import("./preview.js"),
  },
  {
    name: "eval",
    summary: "score a config against labels in a CSV or in the view, and write nothing",
    load: () => import("./eval.js"),
  },
  { name: "run", summary: "run the extractor once, as the CDF function would", load: () => import("./run.js") },
  {
    name: "status",
    summary: "show the cursor, backlog, failures, lease, last run and spending",
    load: () => import("./status.js"),
  },
  { name: "runs", summary: "list the latest runs and undos, newest first", load: () => import("./runs.js") },
  { name: "failures", summary: "list the records that failed, by cause", load: () => import("./failures.js") },
  {
    name: "explain",
    summary: "show what was extracted from one node, or why it was passed over",
    load: () => import("./explain.js"),
  },
  {
    name: "review",
    summary: "decide the held values, or audit a random sample, in a page or a sheet",
    load: () => import("./review.js"),
  },
  {
    name: "report",
    summary: "write one HTML page on a run, a preview, the whole view or a file",
    load: () => import("./report.js"),
  },
  {
    name: "export",
    summary: "write the values, with their source and evidence, as .xlsx, .csv or .jsonl",
    load: () => import("./export.js"),
  },
  {
    name: "undo",
    summary: "take back what a run wrote, or all that was written since a time",
    load: () => import("./undo.js"),
  },
  {
    name: "state",
    summary: "list, inspect and reset the state that pipelines keep in RAW",
    load: () => import("./state.js"),
  },
  {
    name: "stage",
    summary: "put the Cognite Toolkit module into a new or existing Toolkit project; options are remembered",
    load: () => import("./stage.js"),
  },
  {
    name: "load",
    summary: "put a data model, CSV records and a pipeline config into the local project",
    load: () => import("./load.js"),
  },
  {
    name: "serve",
    summary: "serve the local project as CDF's API, to this machine only",
    load: () => import("./serve.js"),
  },
];
