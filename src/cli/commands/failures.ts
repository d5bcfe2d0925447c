import { Option } from "commander";
import { invoke } from "../../pipeline/operate/drain/invoke.js";
import { type FailureList, listFailures } from "../../pipeline/operate/failures.js";
import { STORE_IS_OFF } from "../../pipeline/operate/pipeline-state.js";
import { operate } from "../../run/operation.js";
import type { CommandSpec } from "../command.js";
import { connect } from "../connect.js";
import { limitOption } from "../operator-options.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import { counted, describeRetry } from "../terminal/format.js";
import { titledTable } from "../terminal/table.js";

interface Flags extends ProjectFlags {
  retry?: boolean;
  limit: number;
}

export const command: CommandSpec<Flags> = {
  examples: ["failures", "failures --retry"],
  options: [
    new Option("--retry", "make them all due, parked ones too, and start a run, which also works on the backlog"),
    limitOption("how many to print of each cause", 10),
    ...projectOptions(),
  ],
  async run(session, flags) {
    const { payload, options, finishDownload } = await connect(session, flags);
    const before = await operate(payload, options, listFailures);
    if (!flags.retry || before.records === 0) return { json: before, text: describe(before, flags, session.width) };

    const retry = await invoke({ payload: { ...payload, retryFailed: true }, options, finishDownload });
    const after = session.io.signal.aborted ? undefined : await operate(payload, options, listFailures);
    const isBusy = retry.stopReason === "busy";
    const verdict = `Run ${retry.runId}: ${retry.message}${isBusy ? " Try again when that run has ended." : ""}`;
    return {
      json: { ...after, retry },
      text: `${verdict}\n\n${after ? describe(after, flags, session.width) : ""}`,
      ok: retry.status === "success" && !isBusy,
    };
  },
};

function describe({ isStoreOn, records, causes }: FailureList, { limit, retry }: Flags, width: number): string {
  if (records === 0) return isStoreOn ? "There are no failures." : STORE_IS_OFF;
  const sections = causes.map(({ cause, failures: all }) => {
    const rows = all.map((one) => [one.node, one.property, describeRetry(one), one.message]);
    return titledTable(cause, ["Node", "Property", "Next attempt", "Message"], rows, limit, width);
  });
  const advice = retry ? "" : ' "ai-extractor failures --retry" tries again now.';
  return [...sections, `${counted(records, "record has", "records have")} a failure.${advice}`].join("\n\n");
}
