import { Argument, Option } from "commander";
import type { UndoneProperty, UndoOutcome } from "../../pipeline/operate/undo/node-undo.js";
import { type UndoResult, undoWrites } from "../../pipeline/operate/undo/undo.js";
import type { CommandSpec } from "../command.js";
import { connect } from "../connect.js";
import { limitOption, type NarrowingFlags, narrowingOptions, stateEditRequest } from "../operator-options.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import { counted, describeComingReset, formatNumber, formatTime, formatValue } from "../terminal/format.js";
import { titledTable } from "../terminal/table.js";

/** Why a property was left alone. Those that need the operator come first. */
const REASONS: Partial<Record<UndoOutcome, string>> = {
  refused: "CDF refused the earlier value; mend the cause and run this again",
  conflict: "the node kept changing; run this again",
  no_target: "the target view no longer has the property; run this with the earlier config in --config",
  decided: "a person has decided it in review",
  changed: "someone has changed the value since",
  superseded: "written again later, and only a property's last write can be undone",
  no_node: "the node is gone, or is not in the view",
  as_before: "already as it was before the write",
};

export const command: CommandSpec<ProjectFlags & NarrowingFlags & { since?: string; limit: number }> = {
  examples: [
    "undo last --dry-run",
    "undo 20260302-0800",
    "undo --since 2h --property discipline --where discipline=Other",
  ],
  arguments: [new Argument("[run]", 'an id from "runs", a unique prefix of one, or "last": the latest that wrote')],
  options: [
    new Option("--since <time>", "an age (30m, 2h, 3d), or an ISO time, which is in UTC unless it has an offset"),
    ...narrowingOptions(),
    limitOption("how many to print in each list", 20),
    ...projectOptions(),
  ],
  async run(session, flags, [run]) {
    const { payload, options } = await connect(session, flags);
    const request = stateEditRequest(session, flags, flags.dryRun ? "Reading" : "Undoing");
    const result = await undoWrites(payload, options, { ...request, run, since: flags.since });
    const parts = [...listsOf(result, flags.limit, session.width), summaryOf(result).join("\n")];
    const isUnfinished = result.leftAlone.some(({ outcome }) => ["refused", "conflict", "no_target"].includes(outcome));
    return { json: result, text: parts.join("\n\n"), ok: !isUnfinished };
  },
};

function listsOf({ dryRun, reversed, leftAlone }: UndoResult, limit: number, width: number): string[] {
  const list = (
    title: string,
    verdicts: UndoneProperty[],
    header: string[],
    cells: (one: UndoneProperty) => string[],
  ): string[] => {
    const rows = verdicts.map((one) => [one.node, one.property, ...cells(one)]);
    return rows.length > 0 ? [titledTable(title, ["Node", "Property", ...header], rows, limit, width)] : [];
  };
  const valueWithDetail = ({ after, detail }: UndoneProperty): string[] => [
    formatValue(after) + (detail ? `\n${detail}` : ""),
  ];
  return [
    ...list(dryRun ? "To reverse" : "Reversed", reversed, ["From", "To"], (one) =>
      [one.before, one.after].map(formatValue),
    ),
    ...Object.entries(REASONS).flatMap(([outcome, reason]) => {
      const verdicts = leftAlone.filter((one) => one.outcome === outcome);
      return list(`Left alone (${reason})`, verdicts, ["Value"], valueWithDetail);
    }),
  ];
}

function summaryOf({ run, since, dryRun, reversed, cancelled, leftAlone, pendingReset }: UndoResult): string[] {
  const scope = run ? `of run ${run}` : `since ${formatTime(since)} (UTC)`;
  if (reversed.length + cancelled.length + leftAlone.length === 0) return [`No write ${scope} is left to undo.`];
  const nodes = counted(new Set(reversed.map(({ node }) => node)).size, "node");
  const writes = `${counted(reversed.length, "write")} ${scope} on ${nodes}`;
  const alone = formatNumber(leftAlone.length);
  return [
    dryRun ? `Would reverse ${writes}, and leave ${alone} alone.` : `Reversed ${writes}, and left ${alone} alone.`,
    ...(cancelled.length > 0
      ? [`Stored but never written, and cancelled with them: ${counted(cancelled.length, "answer")}.`]
      : []),
    dryRun ? "Nothing was changed." : 'What is undone stays so until its text changes, or "state reset".',
    ...describeComingReset(pendingReset),
  ];
}
