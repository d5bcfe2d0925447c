import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { isoTime, systemClock } from "../base/clock.js";
import { signatureOf } from "../base/data.js";
import { ExtractorError, messageOf } from "../base/errors.js";
import { readTextFile } from "../base/files/disk.js";
import type { NamedFile } from "../base/files/replace.js";
import { itemsOf } from "../extract/merge/compare.js";
import type { Review } from "../extract/merge/review.js";
import { groupBy } from "../learn/learners/values.js";
import { type CsvConfig, parseCsvConfig } from "../table/config.js";
import { choicesIn, editChoices } from "../table/init/edit.js";
import { identifiersOf } from "../table/layout.js";
import { type DecisionsFile, withDecisions } from "../table/store/decisions-file.js";
import { Background } from "./background.js";
import { carriedDecisions, withEdit } from "./edits.js";
import { LiveAudit } from "./live-audit.js";
import type { Measured } from "./ranking.js";
import { type DrawnAudit, namesModel, type Setup, versionOf } from "./tasks.js";
import type { CodeList, Edit, Ranking, Status, Survey } from "./types.js";
import type { Worker } from "./worker.js";

/** Also how soon an edit of the config or the file, made elsewhere, is noticed. */
const STATUS_WAIT_MS = 2000;

export interface WorkspaceRequest extends Omit<Setup, "config" | "firstConfig"> {
  config: NamedFile;
  reviewer: string;
  /** The second surveys the file, so that the Codes tab does not wait for a training. */
  workers: [Worker, Worker];
}

/** One file and its config, while their page is open: the code list, the audit, and the latest report. */
export class Workspace {
  readonly audit: LiveAudit;
  reportPage?: Uint8Array;
  private readonly background: Background;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private setup: Setup;
  private config: CsvConfig;
  private configProblem?: string;
  private inputVersion: string;
  private isTooLarge = false;
  private reviews: Review[] = [];
  private rankings: Ranking[] = [];
  /** It starts from the time, so that a tab that outlived the last server sees that all is new. */
  private version = Date.now();
  private keys = { review: "", list: randomUUID(), report: "" };
  private lastInTurn: Promise<unknown> = Promise.resolve();

  constructor(private readonly request: WorkspaceRequest) {
    const { config, reviewer, workers, ...setup } = request;
    const firstConfig = readTextFile(config.path, config.name);
    this.setup = { ...setup, config: firstConfig, firstConfig };
    this.config = parseCsvConfig(this.setup.config);
    this.inputVersion = versionOf(setup.input.path);
    const info = { id: signatureOf([config.path, setup.input.path]), title: setup.input.name };
    this.audit = new LiveAudit(info, reviewer, {
      input: setup.input,
      all: () => this.reviews,
      change: (use) => {
        // Its round waits for this turn to end.
        this.background.request();
        return this.withDecisions(use);
      },
    });
    this.background = new Background(workers[0], {
      setup: () => this.inTurn(() => this.settledSetup()),
      onDraw: (drawn, isWanted) => this.inTurn(async () => (isWanted() ? this.useAudit(drawn) : undefined)),
      onReport: ({ page, rankings }) => this.takeReport(page, rankings),
      onChange: () => this.changed(),
    });
    this.background.request(0);
  }

  get decisionCount(): number {
    return this.reviews.filter(({ taken_back }) => !taken_back).length;
  }

  /** Decisions, edits and draws take effect one at a time. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.lastInTurn.then(work);
    this.lastInTurn = result.catch(() => {});
    return result;
  }

  async status(known?: number): Promise<Status> {
    // In turn, or an edit that is half saved would pass for one made elsewhere.
    await this.inTurn(async () => this.noticeFiles());
    if (known === this.version)
      await once(this.changes, "change", { signal: AbortSignal.timeout(STATUS_WAIT_MS) }).catch(() => {});
    const { audit, background, keys } = this;
    return {
      ...{ version: this.version, ...choicesIn(this.config), hasModel: namesModel(this.config) },
      surveyKey: signatureOf([this.setup.config.text, this.inputVersion]),
      decided: this.decidedValues(),
      review: audit.drawn && {
        key: keys.review,
        list: keys.list,
        properties: audit.about.properties,
        audited: audit.counts,
      },
      ...{ rankings: this.rankings, reportKey: keys.report || undefined, isTooLarge: this.isTooLarge },
      ...{ work: background.work, problem: this.configProblem ?? background.problem },
    };
  }

  survey(): Promise<Survey> {
    return this.request.workers[1].survey(this.setup);
  }

  propose(): Promise<CodeList> {
    return this.request.workers[1].propose(this.setup);
  }

  retry(): void {
    this.background.problem = undefined;
    this.background.request(0);
  }

  /** Saves the config, and carries the decisions along. */
  edit(edit: Edit): Promise<void> {
    return this.inTurn(async () => {
      this.noticeFiles();
      if (this.configProblem) throw new ExtractorError(this.configProblem);
      const before = { ...choicesIn(this.config), identifiers: identifiersOf(this.config) };
      const after = withEdit(before, edit);
      const by = { id: randomUUID(), reviewer: this.request.reviewer, time: isoTime(systemClock.now()) };
      const { text, config, save } = editChoices(this.request.config, after);
      const identifiers = identifiersOf(config);
      await this.withDecisions((file) => {
        file.settle(this.setup.config.text);
        file.stage(carriedDecisions(file.all(), before, { ...after, identifiers }, by), text);
      });
      save();
      await this.withDecisions((file) => file.settle(text));
      this.readConfig();
      // The suggestions still hold if a property has only gained a code.
      const { drawn } = this.audit;
      if (drawn && edit.kind === "add" && after.codes.length === before.codes.length) {
        await this.useAudit(drawn);
        this.background.request();
      } else this.startOver();
      this.changed();
    });
  }

  async close(): Promise<void> {
    await this.lastInTurn;
    await this.background.close();
  }

  /** Completes an edit that a kill cut short. */
  private async settledSetup(): Promise<Setup> {
    await this.withDecisions((file) => file.settle(this.setup.config.text));
    return this.setup;
  }

  private noticeFiles(): void {
    const inputVersion = versionOf(this.setup.input.path);
    const { configProblem: problem } = this;
    const isChanged = this.readConfig() || inputVersion !== this.inputVersion;
    this.inputVersion = inputVersion;
    if (isChanged) this.startOver();
    if (isChanged || problem !== this.configProblem) this.changed();
  }

  /** Whether it has changed. While it cannot be read, the last good one stays in use. */
  private readConfig(): boolean {
    const { path, name } = this.request.config;
    this.configProblem = undefined;
    try {
      const config = readTextFile(path, name);
      if (config.text === this.setup.config.text) return false;
      this.config = parseCsvConfig(config);
      this.setup = { ...this.setup, config };
      return true;
    } catch (error) {
      this.configProblem = messageOf(error);
      return false;
    }
  }

  private startOver(): void {
    this.audit.suspend();
    this.keys.list = randomUUID();
    this.rankings = [];
    this.background.problem = undefined;
    this.background.restart();
  }

  private async useAudit(drawn: DrawnAudit): Promise<void> {
    await this.audit.use(drawn, choicesIn(this.config).codes);
    this.keys.review = randomUUID();
  }

  private takeReport(page: Uint8Array | undefined, measured: Measured[]): void {
    this.reportPage = page;
    this.keys.report = page ? randomUUID() : "";
    this.isTooLarge = !page;
    const rules = this.audit.drawn?.properties.map(({ rule }) => rule) ?? [];
    this.rankings = measured.map(({ margin, checks, ...ranking }, at) => {
      const property = rules[at]?.name ?? ranking.property;
      const earlier = this.rankings.find((one) => one.property === property)?.margins ?? [];
      const margins = earlier.filter((one) => one.checks < checks);
      return { ...ranking, property, margins: margin === undefined ? margins : [...margins, { checks, margin }] };
    });
  }

  private decidedValues(): Status["decided"] {
    const standing = groupBy(
      this.reviews.filter(({ taken_back }) => !taken_back),
      ({ property }) => property,
    );
    return [...identifiersOf(this.config)].map(([name, identifier]) => {
      const values = (standing.get(identifier) ?? []).flatMap(({ value }) => (value === null ? "" : itemsOf(value)));
      return [name, [...groupBy(values, String)].map(([value, all]): [string, number] => [value, all.length])];
    });
  }

  private async withDecisions<T>(use: (file: DecisionsFile) => T): Promise<T> {
    const { decisions, mode } = this.setup.files;
    const [result, reviews] = await withDecisions(decisions, (file) => [use(file), file.all()] as const, mode);
    this.reviews = reviews;
    this.changed();
    return result;
  }

  private changed(): void {
    this.version++;
    this.changes.emit("change");
  }
}
