// The slow work: `extract`, an audit's draw, the report and the survey. All that goes in and out is plain data.
import { statSync } from "node:fs";
import { isoTime, systemClock } from "../base/clock.js";
import { DEFAULT_PIPELINE } from "../base/config/payload.js";
import { ExtractorError } from "../base/errors.js";
import type { TextFile } from "../base/files/disk.js";
import type { Guidance } from "../extract/values/types.js";
import { renderPage } from "../report/page.js";
import { MOST_RECORDS, reportOnAll } from "../report/whole.js";
import { drawOpenAudit } from "../review/audit.js";
import { DecisionLog } from "../review/decision-log.js";
import { type Item, itemsFrom } from "../review/items.js";
import { accuracyByProperty } from "../review/progress.js";
import type { EditedProperty } from "../review/values.js";
import { type CsvConfig, parseCsvConfig } from "../table/config.js";
import { extractTable, rewriteOutput, type TableJob } from "../table/extract.js";
import { findColumn } from "../table/formats/columns.js";
import { readTable, type Table } from "../table/formats/table.js";
import { coverageOf, remainingTerms } from "../table/init/code-list.js";
import { choicesIn } from "../table/init/edit.js";
import { proposeCodes } from "../table/init/proposal.js";
import { withFreeNames } from "../table/init/starter.js";
import { recordsOf } from "../table/init/survey.js";
import { hasLongTexts, type Vocabulary, vocabularyOf } from "../table/init/vocabulary.js";
import { withOutput } from "../table/listing/listing.js";
import { extractedFile } from "../table/review-source.js";
import { type Measured, rankingsOf } from "./ranking.js";
import type { CodeList, Survey } from "./types.js";

/** For each property. The next draw comes long before a person has decided so many. */
const ITEMS_AHEAD = 500;
const MORE_TERMS = 60;
/** The totals need all rows in memory. */
const MOST_RANKED_ROWS = 300_000;

export interface Setup extends Pick<TableJob, "input" | "files"> {
  cwd: string;
  config: TextFile;
  /** The command's `--yes`. */
  replacesOutput?: boolean;
  /** As it was when the page opened, and so when its model was last asked. */
  firstConfig: TextFile;
}

/** The start of an audit's order, with all that is needed to decide it. */
export interface DrawnAudit {
  name: string;
  /** The texts that it is drawn from, as a decision stores them. */
  population?: string;
  items: Item[];
  /** Each field's `title` is its name in the config. */
  properties: EditedProperty[];
  guidance: Guidance;
  accuracies: ReturnType<typeof accuracyByProperty>;
}

/** A config that names no model gets one only for a property that does not learn. */
export function namesModel({ config: { llm, agent }, properties }: CsvConfig): boolean {
  if (llm?.provider === "none") return false;
  return Boolean(llm ?? agent?.externalId) || !properties.every((one) => one.learnFrom ?? one.minAccuracy);
}

/** A model's answers stay of use while the config only gains codes. */
function outgrowsAnswers({ config, firstConfig }: Setup): boolean {
  const [now, first] = [parseCsvConfig(config), parseCsvConfig(firstConfig)];
  if (!namesModel(now)) return false;
  const outline = (one: CsvConfig): string =>
    JSON.stringify([namesModel(one), one.config.extraction.textProperty, one.properties.map((each) => each.property)]);
  const codesOf = (one: CsvConfig): string[] =>
    choicesIn(one).codes.flatMap(({ property, codes }) => codes.map(({ name }) => `${property}\n${name}`));
  const kept = new Set(codesOf(now));
  return outline(now) !== outline(first) || !codesOf(first).every((code) => kept.has(code));
}

export const versionOf = (path: string): string => {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
};

export class Tasks {
  private stop = new AbortController();
  private table?: { key: string; value: Promise<Table> };
  private vocabulary?: { key: string; value: Vocabulary };

  /** Ends the task that is running, as soon as it can. */
  async cancel(): Promise<void> {
    this.stop.abort();
    this.stop = new AbortController();
  }

  /** Trains, and writes the output. A model is never asked from here, so an edit in the page costs nothing. */
  async extract(setup: Setup): Promise<void> {
    const job = this.jobOf(setup);
    if (namesModel(job.config)) return void (await rewriteOutput(job, { retrains: !outgrowsAnswers(setup) }));
    const { totals } = await extractTable(job);
    if (totals.stopReason !== "caught_up") throw new ExtractorError(totals.message);
  }

  async draw(setup: Setup): Promise<DrawnAudit> {
    if (outgrowsAnswers(setup)) {
      const remedy = 'End with Ctrl-C and run "open" again, which asks it anew.';
      throw new ExtractorError(`The language model's answers are for other codes or texts. ${remedy}`);
    }
    const job = this.jobOf(setup);
    const source = await extractedFile(job).review();
    const decisionLog = await DecisionLog.open(source, "");
    const all = [...itemsFrom(await source.candidates(true), true).values()];
    const { name, items } = await drawOpenAudit(decisionLog, all, job.config.config.report.sum, ITEMS_AHEAD);
    const properties = decisionLog.properties.map((one, at) => {
      return { ...one, field: { ...one.field, title: job.config.properties[at]?.property } };
    });
    const population = decisionLog.decisions.find(({ audit }) => audit === name)?.population ?? source.populations[0];
    const accuracies = accuracyByProperty(decisionLog);
    return { name, population, items, properties, guidance: source.guidance, accuracies };
  }

  /** The page is bytes, which cross between processes much faster than a text. A file may be too large to have one. */
  report(setup: Setup): Promise<{ page?: Uint8Array; rankings: Measured[] }> {
    const { invocation, config, files } = this.jobOf(setup);
    const request = { file: files.output.name, config, configName: setup.config.name, format: {}, cwd: setup.cwd };
    return withOutput(invocation, request, async (output) => {
      const time = isoTime(systemClock.now());
      const data = await reportOnAll(await output.listing({}), { time, mostRecords: MOST_RANKED_ROWS });
      const rankings = rankingsOf(data);
      if (data.rows.length > MOST_RECORDS) return { rankings };
      // The chart starts with the property that has been reviewed most.
      data.choice.chart = rankings.toSorted((a, b) => b.checks - a.checks)[0]?.property;
      return { page: Buffer.concat(Array.from(renderPage(data), (piece) => Buffer.from(piece))), rankings };
    });
  }

  async survey(setup: Setup): Promise<Survey> {
    const { rows, columns } = await this.tableOf(setup);
    const about = { rows: rows.length, columns: [...new Set(columns.filter(Boolean))] };
    try {
      const vocabulary = await this.vocabularyOf(setup);
      const { codes: list } = choicesIn(parseCsvConfig(setup.config));
      const coverage = coverageOf(vocabulary, list);
      const properties = coverage.properties.map((covered, at) => {
        const { property, codes } = list[at] as CodeList[number];
        return { ...covered, property, codes: covered.codes.map((own, place) => ({ ...codes[place], ...own })) };
      });
      const terms = remainingTerms(vocabulary, list, MORE_TERMS);
      return {
        ...about,
        coverage: { ...coverage, properties } as Survey["coverage"],
        terms,
        hasLongTexts: hasLongTexts(vocabulary),
      };
    } catch (error) {
      if (!(error instanceof ExtractorError)) throw error;
      return { ...about, terms: [], problem: error.message };
    }
  }

  async propose(setup: Setup): Promise<CodeList> {
    const list = withFreeNames(proposeCodes(await this.vocabularyOf(setup)), await this.tableOf(setup));
    if (list.length > 0) return list;
    throw new ExtractorError("No term recurs in these texts, so no codes can be proposed. Choose another text column.");
  }

  private tableOf({ input, config }: Setup): Promise<Table> {
    const key = versionOf(input.path);
    const expected = parseCsvConfig(config).config.extraction.textProperty;
    if (this.table?.key !== key)
      this.table = { key, value: readTable(input.path, input.name, { ...input, expected, warn: () => {} }) };
    return this.table.value;
  }

  private async vocabularyOf(setup: Setup): Promise<Vocabulary> {
    const table = await this.tableOf(setup);
    const config = parseCsvConfig(setup.config);
    const [{ columns }, { redact }] = [choicesIn(config), config.config.extraction];
    const key = JSON.stringify([this.table?.key, columns.text, columns.cost, redact]);
    if (this.vocabulary?.key === key) return this.vocabulary.value;
    const inFile = (name = ""): string | undefined => table.columns[findColumn(table, name) ?? -1];
    const text = columns.text.flatMap((name) => inFile(name) ?? []);
    if (text.length < columns.text.length) throw new ExtractorError("Choose the column of the texts above.");
    const records = recordsOf(table, { ...columns, text, cost: columns.cost && inFile(columns.cost) }, redact);
    this.vocabulary = { key, value: vocabularyOf(records) };
    return this.vocabulary.value;
  }

  /** It has no environment, and so no key. */
  private jobOf({ input, files, config, replacesOutput }: Setup): TableJob {
    const { signal } = this.stop;
    const ignore = (): void => {};
    const refuse = async (): Promise<void> => {
      const remedy = 'Move it away, or run "open" again with another --out, or with --yes to replace it.';
      throw new ExtractorError(`${files.output.name} is not an output of this file and config. ${remedy}`);
    };
    return {
      ...{ input, files, config: parseCsvConfig(config), watcher: { note: ignore, progress: ignore } },
      invocation: { payload: { ExtractionPipelineExtId: DEFAULT_PIPELINE }, options: { env: {}, log: ignore, signal } },
      onForeignOutput: replacesOutput ? undefined : refuse,
    };
  }
}
