import {
  listStates,
  type StateInfo,
  type StateLocation,
  type StateTable,
  stateInfo,
} from "../../pipeline/operate/states.js";
import type { CommandGroup, Subcommand } from "../command.js";
import { operateOn } from "../connect.js";
import { databaseOption, placeOptions } from "../operator-options.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import { counted, describeLease, formatNumber, formatTime } from "../terminal/format.js";
import type { Fact } from "../terminal/table.js";
import { facts, table } from "../terminal/table.js";
import { reset } from "./state-reset.js";

const list: Subcommand<ProjectFlags & StateLocation> = {
  name: "list",
  summary: "list the pipelines that keep their state in a RAW database",
  examples: ["state list", "state list --database ai_extractor_state"],
  options: [databaseOption(), ...projectOptions()],
  async run(session, flags) {
    const found = await operateOn(session, flags, (call) => listStates(call, flags.database));
    const header = ["Table", "Pipeline", "Last run", "Processed", "Note"];
    const parts = [
      found.tables.length > 0
        ? table(header, found.tables.map(cellsOf), session.width)
        : `The RAW database ${found.database} holds no pipeline's state. Name another with --database.`,
      ...found.unreadable.map(({ table: name, message }) => `${name} could not be read. ${message}`),
    ];
    return { json: found, text: parts.join("\n\n") };
  },
};

const info: Subcommand<ProjectFlags & StateLocation> = {
  name: "info",
  summary: "show what one pipeline's state holds",
  examples: ["state info", "state info --database ai_extractor_state --pipeline ep_notifications"],
  options: [...placeOptions(), ...projectOptions()],
  async run(session, flags) {
    const found = await operateOn(session, flags, (call) => stateInfo(call, flags));
    return { json: found, text: facts(factsOf(found), session.width) };
  },
};

export const command: CommandGroup = {
  subcommands: [list, info, reset],
};

function ownerOf({ pipeline, isPythonModule }: StateTable): string {
  return isPythonModule ? "(the Python module)" : (pipeline ?? "-");
}

function cellsOf(found: StateTable): string[] {
  const { last_run_time, total_processed } = found.metadata;
  const notes = [found.lease?.isHeld && "running", found.pendingReset && "reset pending"].filter(Boolean);
  return [found.table, ownerOf(found), formatTime(last_run_time), formatNumber(total_processed), notes.join(", ")];
}

function factsOf(found: StateInfo): Fact[] {
  const { metadata: stored, rows, pendingReset } = found;
  const shared: Fact[] = [
    ["Table", `${found.database}/${found.table}`],
    ["Pipeline", ownerOf(found)],
    ["Config version", stored.config_version ?? "-"],
    ["Last run", formatTime(stored.last_run_time)],
    ["Processed", counted(stored.total_processed, "record")],
    ["Last reset", stored.reset_time ? `${formatTime(stored.reset_time)} (${stored.reset_reason ?? "-"})` : "-"],
    ["Pending reset", pendingReset ? `requested at ${formatTime(pendingReset.time)}` : "-"],
  ];
  if (found.isPythonModule) return [...shared, ["Epoch", formatTime(stored.epoch_start)]];
  const { last_full_run_start: start, last_full_run_complete: complete } = stored;
  const ending = complete ? `complete at ${formatTime(complete)}` : "unfinished";
  return [
    ...shared,
    ["Written", `${counted(stored.total_properties_extracted, "value")}, in ${counted(stored.run_count, "run")}`],
    ["Rows", `${counted(rows.nodes, "node")}, ${counted(rows.failures, "failure")}, ${counted(rows.runs, "run")}`],
    ["Cursor", formatTime(stored.last_processed_cursor)],
    ["Full run", start ? `from ${formatTime(start)}, ${ending}` : "-"],
    ["Generation", stored.generation ? `${stored.generation}, since ${formatTime(stored.generation_start)}` : "-"],
    ["Lease", describeLease(found.lease)],
  ];
}
