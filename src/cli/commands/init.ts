import { InvalidArgumentError, Option } from "commander";
import { writeTextFile } from "../../base/files/disk.js";
import type { ViewId } from "../../cdf/types.js";
import { defaultLlm, describeLlm, isUnchosenDownload } from "../../models/default-model.js";
import { schemaAddressFor, starterConfig } from "../../pipeline/operate/init/starter.js";
import { operate } from "../../run/operation.js";
import type { CommandSpec } from "../command.js";
import { connect } from "../connect.js";
import { collecting, yesOption } from "../operator-options.js";
import {
  asArgument,
  environmentOptions,
  localArgument,
  localOption,
  type ProjectFlags,
  projectFile,
} from "../options.js";
import type { Fact } from "../terminal/table.js";
import { facts } from "../terminal/table.js";

interface Flags extends ProjectFlags {
  view: ViewId;
  targetView?: ViewId;
  text?: string[];
  agent?: string;
  model?: string;
  out: string;
  yes?: boolean;
}

export const init: CommandSpec<Flags> = {
  name: "init",
  summary: "write a commented config from a view",
  examples: ["init --view plant:WorkOrder/v1", "init --view plant:WorkOrder/v1 --text longText --agent my_agent"],
  options: [
    new Option("--view <space:id/version>", "the view that holds the text").argParser(viewId).makeOptionMandatory(),
    new Option("--target-view <space:id/version>", "the view to write to (default: the same)").argParser(viewId),
    new Option("--text <property>", "a property to read; repeatable (default: a guess)").argParser(collecting(String)),
    new Option("--agent <id>", "an Atlas AI agent to ask").conflicts("model"),
    new Option("--model <name>", "the model, at the endpoint that OPENAI_* names or else run locally"),
    new Option("--out <file>", "the file to write").default("config.yaml"),
    yesOption("replace a file that was edited, or that we did not write"),
    localOption("use the local project in place of CDF"),
    ...environmentOptions(),
  ],
  async run(session, flags) {
    const { view, targetView, text: inputs = [], out: output } = flags;
    const write = await session.output(output, { yes: flags.yes, inputs: [projectFile(flags)] });
    const { payload, options } = await connect(session, flags);
    const llm = flags.agent === undefined ? defaultLlm(session.environment(flags), flags.model) : undefined;
    const schemaAddress = schemaAddressFor(session.io.cwd, output);
    const request = { view, targetView, inputs, llm, agent: { externalId: flags.agent }, schemaAddress };
    const { yaml, ...starter } = await operate(payload, options, (call) => starterConfig(call, request));
    await write(({ path, name }) => writeTextFile(path, { name, text: yaml }));
    const learning = Object.entries(starter.learnFrom).map(([name, from]) =>
      from === name ? `${name} from its coded records` : `${name} from ${from}`,
    );
    const model = llm ? describeLlm(llm) : `the agent ${flags.agent}`;
    const summary: Fact[] = [
      ["Text", starter.textProperty.join(", ") + (inputs.length > 0 ? "" : " (a guess)")],
      ["To fill", starter.properties.join(", ")],
      learning.length > 0 && ["To learn", learning.join(", ")],
      ["Commented out", starter.commentedOut.join(", ") || "-"],
      ["Model", llm && isUnchosenDownload(llm) ? `none yet: set llm in ${output}` : model],
    ];
    const next = `Edit it, then run: ai-extractor check --config ${asArgument(output)}${localArgument(flags)}`;
    const text = `Wrote ${output}.\n\n${facts(summary, session.width)}\n\n${next}`;
    return { json: { file: output, ...starter }, text };
  },
};

function viewId(text: string): ViewId {
  const [, space, externalId, version] = /^([^:/\s]+):([^:/\s]+)\/(\S+)$/.exec(text.trim()) ?? [];
  if (space && externalId && version) return { space, externalId, version };
  throw new InvalidArgumentError("Give SPACE:ID/VERSION, such as plant:WorkOrder/v1.");
}
