import { Option } from "commander";
import { ExtractorError } from "../../base/errors.js";
import { type NarrowedReset, resetNarrowly } from "../../pipeline/operate/state-edit/reset.js";
import { requestReset, type StateLocation, type StateTable, stateInfo } from "../../pipeline/operate/states.js";
import { operate } from "../../run/operation.js";
import type { Subcommand } from "../command.js";
import { connect, operateOn } from "../connect.js";
import {
  type NarrowingFlags,
  narrowingOptions,
  placeOptions,
  stateEditRequest,
  yesOption,
} from "../operator-options.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import type { CommandResult, Session } from "../session.js";
import { counted, describeComingReset } from "../terminal/format.js";

interface Flags extends ProjectFlags, NarrowingFlags, StateLocation {
  clearHistory?: boolean;
  yes?: boolean;
}

const CLEAR_HISTORY_HELP = "also delete the stored answers, after which nothing can be undone";

export const reset: Subcommand<Flags> = {
  name: "reset",
  summary: "have the next run ask again, about everything or about some nodes and properties",
  examples: [
    "state reset --property discipline --where discipline=Other",
    "state reset --node plant:WO-1001",
    "state reset --clear-history",
  ],
  options: [
    ...narrowingOptions(),
    new Option("--clear-history", CLEAR_HISTORY_HELP).conflicts(["node", "property", "where"]),
    yesOption("clear the history"),
    ...placeOptions(),
    ...projectOptions(),
  ],
  run: (session, flags) => ((flags.node ?? flags.property ?? flags.where) ? resetSome : resetAll)(session, flags),
};

async function resetAll(session: Session, flags: Flags): Promise<CommandResult> {
  const { clearHistory = false, dryRun = false } = flags;
  const { payload, options } = await connect(session, flags);
  const { rows, ...before } = await operate(payload, options, (call) => stateInfo(call, flags));
  const name = `${before.database}/${before.table}`;
  if (flags.pipeline && before.pipeline && before.pipeline !== flags.pipeline) {
    throw new ExtractorError(
      `${name} belongs to ${before.pipeline}, not ${flags.pipeline}. Leave out --table or --pipeline.`,
    );
  }
  const history = `the stored answers of ${counted(rows.nodes, "node")}`;
  if (clearHistory && !dryRun) {
    await session.terminal.confirm(`Delete ${history} in ${name}? What they wrote can then not be undone.`, flags.yes);
  }
  const after = dryRun ? before : await operate(payload, options, (call) => requestReset(call, flags, clearHistory));
  const lines = [
    `${dryRun ? "Would store" : "Stored"} a reset for ${name}${clearHistory ? `, which deletes ${history}` : ""}.`,
    ...consequencesOf(after),
  ];
  return { json: { dryRun, clearHistory, ...after }, text: lines.join("\n") };
}

function consequencesOf({ lease, isPythonModule }: StateTable): string[] {
  const lines = [
    "The next run asks again about everything that the write modes allow. The reset itself clears no value.",
    lease?.isHeld && `Run ${lease.runId} holds the lease. A run gives way to a reset at its next checkpoint.`,
    isPythonModule && "This is the Python module's table. That module ignores the reset; this extractor obeys it.",
  ];
  return lines.filter((line) => typeof line === "string");
}

async function resetSome(session: Session, flags: Flags): Promise<CommandResult> {
  const request = { ...stateEditRequest(session, flags, "Resetting"), database: flags.database, table: flags.table };
  const result = await operateOn(session, flags, (call) => resetNarrowly(call, request));
  return { json: result, text: describeNarrowed(result).join("\n") };
}

function describeNarrowed({ dryRun, nodes, properties, failuresRevived, pendingReset }: NarrowedReset): string[] {
  if (nodes === 0)
    return ['No stored answer or failure matches, so nothing was reset. "explain" shows what a node has.'];
  const line = (count: number, text: string): string[] =>
    count > 0 ? [`- ${counted(count, "property", "properties")} ${text}`] : [];
  const revived = failuresRevived > 0 ? `, ${failuresRevived} of them with a failure` : "";
  return [
    `${dryRun ? "Would reset" : "Reset"} ${counted(nodes, "node")}${revived}.`,
    ...line(properties.toAsk, "will be asked about by the next run."),
    ...line(
      properties.hasValue,
      "will not be asked about, because the write mode keeps a value that is there. Either undo the writes first " +
        '("undo --since TIME" with the same narrowing) and then repeat this reset, or set writeMode: overwrite.',
    ),
    ...line(properties.protected, "will not be asked about, because protectManualEdits guards someone's edit."),
    ...line(properties.notInPlay, "will not be asked about: the node or its text is gone, or it has left the config."),
    ...describeComingReset(pendingReset),
  ];
}
