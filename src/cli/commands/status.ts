import { Option } from "commander";
import { describeMeasure } from "../../learn/index.js";
import { describeCost, formatCost } from "../../models/limits/cost-text.js";
import type { LearningStatus } from "../../pipeline/operate/learning.js";
import { statusOfAll } from "../../pipeline/operate/overview.js";
import { STORE_IS_OFF } from "../../pipeline/operate/pipeline-state.js";
import { type Status, statusOf } from "../../pipeline/operate/status.js";
import type { CommandSpec } from "../command.js";
import { connect, operateOn } from "../connect.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import { describeReviews } from "../review-text.js";
import { statusTable } from "../status-table.js";
import {
  counted,
  describeLease,
  describeThreshold,
  formatDuration,
  formatNumber,
  formatTime,
} from "../terminal/format.js";
import type { Fact } from "../terminal/table.js";
import { facts, section } from "../terminal/table.js";

export const command: CommandSpec<ProjectFlags & { all?: boolean }> = {
  examples: ["status", "status --all", "status --local --json"],
  options: [
    new Option("--all", "one row for each pipeline of the project").conflicts(["pipeline", "config"]),
    ...projectOptions(),
  ],
  async run(session, flags) {
    if (flags.all) return statusTable(await statusOfAll(await connect(session, flags)), session.width);
    const found = await operateOn(session, flags, statusOf);
    const { records, ageMs, waitingForFiles } = found.backlog;
    const backlog = `${counted(records, "record")}; the oldest changed ${formatDuration(ageMs ?? 0)} ago`;
    const pairs: Fact[] = [
      ["Pipeline", found.pipeline],
      ["View", found.view],
      ["Model", found.model],
      ["Backlog", records > 0 ? backlog : "none"],
      waitingForFiles && ["Waiting", `${counted(waitingForFiles, "record")}, for CDF to index a file`],
      ...(found.isStoreOn ? stateFacts(found) : [["State", STORE_IS_OFF] as Fact]),
      ...(found.reviews ?? []).map((own): Fact => ["Reviewed", describeReviews(own)]),
    ];
    const learning = (found.learning ?? []).map((own) => section(own.property, learningFacts(own), session.width));
    return { json: found, text: [facts(pairs, session.width), ...learning].join("\n\n") };
  },
};

function stateFacts(found: Status): Fact[] {
  const { table, cursor, generation, lease, failures, pendingReset, lastRun, spending } = found;
  const reason = generation?.resetReason ? ` (${generation.resetReason})` : "";
  const [due, waiting, parked] = [failures.due, failures.waiting, failures.parked].map(formatNumber);
  const hasFailures = Object.values(failures).some((count) => count > 0);
  const failed = `${due} due, ${waiting} waiting, ${parked} parked; see "ai-extractor failures"`;
  const run = lastRun && `${lastRun.run_id}: ${lastRun.status} (${lastRun.stop_reason})\n${lastRun.message}`;
  return [
    ["Cursor", cursor ? `everything before ${formatTime(cursor)} is settled` : "at the start of the view"],
    ["Failures", hasFailures ? failed : "none"],
    ...found.stale
      .filter(({ values }) => values > 0)
      .map(
        ({ property, values }): Fact => [
          "Stale",
          `${property}: ${counted(values, "value")} written for a text that has since changed; refreshOwnValues: true updates such values`,
        ],
      ),
    ["Last run", run ?? "none"],
    ["Spending", describeSpending(spending)],
    ["Cost", describeMonthCost(spending)],
    ["State", table],
    ["Generation", generation ? `${generation.id}, since ${formatTime(generation.start)}${reason}` : "none yet"],
    ["Lease", describeLease(lease)],
    ["Reset", pendingReset ? `pending: the next run starts over (${pendingReset})` : "none pending"],
  ];
}

function learningFacts(own: LearningStatus): Fact[] {
  const { learnFrom, taughtAt, coded = 0, corrected = 0, labels = 0, minAccuracy, answers } = own;
  if (!taughtAt) return [["Trained", `not yet: the next run learns from ${learnFrom}`]];
  const capped = labels < coded + corrected ? `, of which ${formatNumber(labels)} were used` : "";
  const decided = labels > coded + corrected ? `, which with people's decisions gave ${counted(labels, "label")}` : "";
  const trainedOn = `${counted(coded, "coded record")} in ${learnFrom} and ${counted(corrected, "correction")}${capped}${decided}`;
  const [learned, model, held] = [answers.learned, answers.model, answers.held].map(formatNumber);
  const part = own.counted.isAll ? "" : ` in the first ${formatNumber(own.counted.records)} records; "export" has all`;
  return [
    ["Trained", `${formatTime(taughtAt)}, on ${trainedOn}`],
    ["Accuracy", describeMeasure(own) || (minAccuracy ? "no value is measured to reach minAccuracy" : "not measured")],
    ["Threshold", describeThreshold(own)],
    ["Values", `${learned} learned and ${model} from the model, of which ${held} held${part}`],
  ];
}

function describeSpending({ month, modelCalls, tokens, caps }: Status["spending"]): string {
  const of = (cap: number | undefined): string => (cap === undefined ? "" : ` (cap ${formatNumber(cap)})`);
  const requests = counted(modelCalls, "model request") + of(caps.maxModelCallsPerMonth);
  return `${requests} and ${counted(tokens, "token")}${of(caps.maxTokensPerMonth)} in ${month}`;
}

function describeMonthCost({ month, costSaved, caps, ...priced }: Status["spending"]): string {
  const cap = caps.maxCostPerMonth === undefined ? "" : ` (cap ${formatCost(caps.maxCostPerMonth)})`;
  return `in ${month}${cap}: ${describeCost(priced, costSaved)}`;
}
