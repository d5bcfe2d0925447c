import { once } from "node:events";
import { Option } from "commander";
import type { CommandSpec } from "../command.js";
import { openProject } from "../connect.js";
import { localOption, logLevelOption, type ProjectFlags, projectFile, wholeNumberBetween } from "../options.js";

export const command: CommandSpec<ProjectFlags & { port?: number }> = {
  examples: ["serve", "serve --port 8787 --local trial.db"],
  options: [
    new Option("--port <number>", "the port to listen on (default: a free one)").argParser(
      wholeNumberBetween(0, 65_535),
    ),
    localOption("the local project's file"),
    logLevelOption(),
  ],
  async run(session, flags) {
    const { project } = await openProject(session, projectFile(flags));
    const { serve: listen } = await import("../../cdf/emulator/server.js");
    const server = await listen(project, { port: flags.port });
    session.onClose(server.close);
    const variables = { ...project.env, CDF_URL: server.url };
    session.terminal.note(`Serving ${projectFile(flags)} until Ctrl-C. Put these in the environment or in .env:`);
    const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    session.report({ json: variables, text: lines.join("\n") });
    const { signal } = session.io;
    if (!signal.aborted) await once(signal, "abort");
    return undefined;
  },
};
