import { invoke } from "../../pipeline/operate/drain/invoke.js";
import type { CommandSpec } from "../command.js";
import { connect } from "../connect.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import { counted } from "../terminal/format.js";
import type { Fact } from "../terminal/table.js";
import { facts } from "../terminal/table.js";

export const command: CommandSpec<ProjectFlags> = {
  examples: ["check", "check --config config.yaml --local"],
  options: projectOptions(),
  async run(session, flags) {
    const { payload, options, finishDownload } = await connect(session, flags);
    // The log would only repeat the checks and the warnings.
    const log = flags.logLevel ? options.log : (): void => {};
    const invocation = { finishDownload, payload: { ...payload, selfTest: true }, options: { ...options, log } };
    const { status, message, checks = [], warnings } = await invoke(invocation);
    const rows = [
      ...checks.map(({ name, ok, detail }): Fact => [`${ok ? "ok    " : "FAILED"}  ${name}`, detail]),
      ...warnings.map((warning): Fact => ["warning", warning]),
    ];
    const failed = checks.filter(({ ok }) => !ok).length;
    const verdict = failed > 0 ? `${counted(failed, "check")} failed.` : message;
    return {
      json: { status, message, checks, warnings },
      text: `${facts(rows, session.width)}\n\n${verdict}`.trimStart(),
      ok: status === "success",
    };
  },
};
