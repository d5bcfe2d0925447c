import { Readable } from "node:stream";
import { Argument, Option } from "commander";
import { isoTime } from "../../base/clock.js";
import { MAX_PREVIEW_RECORDS } from "../../base/config/payload.js";
import { ExtractorError } from "../../base/errors.js";
import { PRIVATE, writeStream } from "../../base/files/disk.js";
import { reportRun } from "../../pipeline/operate/report.js";
import { chartOf, firstAxes } from "../../report/chart.js";
import { pageDataOf, renderPage } from "../../report/page.js";
import type { ChartChoice, PageData } from "../../report/page-data.js";
import { UNITS } from "../../report/periods.js";
import { hasDates, trendOf } from "../../report/trend.js";
import { MOST_RECORDS, reportOnAll } from "../../report/whole.js";
import type { CommandSpec } from "../command.js";
import { connect } from "../connect.js";
import { type ListingFlags, listingOptions, outputOf, withListing } from "../listing.js";
import { projectOptions, wholeNumberBetween } from "../options.js";
import type { CommandResult, Session, WriteOutput } from "../session.js";
import { counted } from "../terminal/format.js";
import { previewOf } from "./preview.js";

interface Flags extends ListingFlags, ChartChoice {
  all?: boolean;
  preview?: boolean;
  reset?: boolean;
  limit?: number;
  json?: boolean;
}

const PREVIEW_RECORDS = 25;
const NO_COLUMNS = "To add up or split by other columns, name them with --sum, --split or --column.";
const RUN_RECORDS = 10_000;
/** Each of these asks for a report on all records. */
const FOR_ALL = [
  "all",
  "chart",
  "sum",
  "split",
  "over",
  "per",
  "column",
  "allColumns",
  "node",
  "property",
  "where",
] as const;

export const command: CommandSpec<Flags> = {
  examples: [
    "report --local",
    "report 20260302-0800 --out run.html",
    "report --preview --limit 100",
    "report --all --chart component --sum cost --split asset",
    "report orders.csv --config config.yaml --over startDate --per quarter",
  ],
  arguments: [
    new Argument(
      "[run-or-file]",
      'an id from "runs" or a unique prefix, or a file that "extract" has read or written ' +
        "(default: the latest run that processed a record)",
    ),
  ],
  options: [
    new Option("--preview", "report on a dry run, which asks the model and writes nothing to CDF"),
    new Option("--reset", "preview what would follow a reset").implies({ preview: true }),
    new Option("--all", "report on the whole view, whichever run wrote its values"),
    new Option("--chart <property>", "the extracted property that the chart opens on; of findings, PROPERTY.FIELD"),
    new Option("--sum <column>", "the numbers that it adds up, in place of counting records (default: report.sum)"),
    new Option("--split <column>", "the column that splits its bars (default: report.split)"),
    new Option("--over <column>", "the dates of a trend over time (default: report.over)"),
    new Option("--per <period>", "the trend's periods (default: by how long the dates span)").choices(UNITS),
    ...listingOptions(),
    new Option(
      "--limit <count>",
      `the most records to show (default: ${RUN_RECORDS} of a run, ${PREVIEW_RECORDS} of a preview, all of a view or file)`,
    ).argParser(wholeNumberBetween(1, MOST_RECORDS)),
    new Option("--out <file>", "the page to write; it holds record text").default("report.html"),
    ...projectOptions(),
  ],
  async run(session, flags, [subject]) {
    if (!/\.html?$/i.test(flags.out))
      throw new ExtractorError(`--out ${flags.out} is not an HTML file. Give a name that ends in .html.`);
    // A run's id has neither a dot nor a slash.
    const [file, run] = /[./\\]/.test(subject ?? "") ? [subject] : [undefined, subject];
    const option = FOR_ALL.find((name) => flags[name] !== undefined);
    if (!file && !option) return onOneRun(session, flags, run);
    if (!run && !flags.preview) return onAll(session, flags, file);
    throw new ExtractorError(
      `${file ?? `--${option === "allColumns" ? "all-columns" : option}`} asks for a report on all records. Leave it out, or ${run ? "the run" : "--preview"}.`,
    );
  },
};

async function onOneRun(session: Session, flags: Flags, run: string | undefined): Promise<CommandResult> {
  if (flags.preview && run)
    throw new ExtractorError("A report is on a run or on a preview. Leave out the run, or --preview.");
  if (flags.preview && (flags.limit ?? 0) > MAX_PREVIEW_RECORDS)
    throw new ExtractorError(`A preview takes at most ${MAX_PREVIEW_RECORDS} records. Lower --limit.`);
  const write = await outputOf(session, flags, undefined);
  const invocation = await connect(session, flags);
  const made = flags.preview
    ? await previewOf(session, invocation, flags.reset, flags.limit ?? PREVIEW_RECORDS)
    : await reportRun(invocation.payload, invocation.options, run ?? "last", flags.limit ?? RUN_RECORDS);
  const data = pageDataOf(made);
  await writePage(write, data);
  const chart = chartOf(data);

  const { records, outcomes, ...about } = made;
  const subject = made.kind === "run" ? `run ${made.runId}` : "a preview";
  const wrote = `Wrote ${flags.out}: ${counted(records.length, "record")} of ${subject}.`;
  return {
    json: { ...about, file: flags.out, records: records.length, chart },
    text: [made.message, ...made.notes, wrote].join("\n"),
    ok: made.kind === "run" || made.status === "success",
  };
}

async function writePage(write: WriteOutput, data: PageData): Promise<void> {
  await write(({ path, name }) => writeStream(path, name, Readable.from(renderPage(data)), PRIVATE));
}

/** The chart and the trend that the page opens on. */
function figuresOf(data: PageData): object {
  const axes = firstAxes(data);
  const trend = axes && hasDates(axes) ? trendOf(axes, data.choice.per) : null;
  return { chart: chartOf(data, axes), trend };
}

async function onAll(session: Session, flags: Flags, file: string | undefined): Promise<CommandResult> {
  const write = await outputOf(session, flags, file);
  return withListing(session, flags, file, async (listing) => {
    const data = await reportOnAll(listing, {
      ...flags,
      time: isoTime(session.clock.now()),
      onProgress: (done) => session.terminal.progress("Reading", done, listing.estimate),
    });
    await writePage(write, data);

    const { kind, name } = listing;
    const { rows, notes, columns } = data;
    const wrote = `Wrote ${flags.out}: ${counted(rows.length, "record")} of ${name}`;
    return {
      json: {
        kind,
        from: name,
        file: flags.out,
        records: rows.length,
        columns,
        notes,
        ...(flags.json && figuresOf(data)),
      },
      text: [...notes, `${wrote}${columns.length > 0 ? `, with ${columns.join(", ")}.` : `. ${NO_COLUMNS}`}`].join(
        "\n",
      ),
    };
  });
}
