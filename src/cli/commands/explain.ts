import { Argument } from "commander";
import { nodeName } from "../../cdf/ids.js";
import { isEmpty } from "../../extract/merge/compare.js";
import { partOf } from "../../extract/values/parts.js";
import type {
  ExplainedAnswer,
  Explanation,
  PropertyExplanation,
  PropertyStanding,
} from "../../pipeline/operate/explain.js";
import { explainNode } from "../../pipeline/operate/explain.js";
import { STORE_IS_OFF } from "../../pipeline/operate/pipeline-state.js";
import type { CommandSpec } from "../command.js";
import { operateOn } from "../connect.js";
import { shortened } from "../eval/cells.js";
import { nodeId } from "../operator-options.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import { describeRetry, describeThreshold, formatShare, formatTime, formatValue } from "../terminal/format.js";
import type { Fact } from "../terminal/table.js";
import { section } from "../terminal/table.js";

const STATES: Record<PropertyStanding, string> = {
  answered: "answered",
  no_text: "not asked: the text is blank",
  has_value: "not asked: the target has a value, which the write mode keeps",
  protected: "protected: someone else set, changed or cleared the value",
  held: "held, as it is not measured to reach minAccuracy",
  decided: "decided by a person, until the text changes",
  undone: "undone, until the text changes or a reset",
  due: "failed; the next run tries again",
  waiting: "failed; waiting for its next attempt",
  parked: 'parked, until the text changes, a reset or "failures --retry"',
  not_reached: "not reached yet: a coming run will ask about it",
  to_write: "a coming run will write it, with no question to the model",
  to_judge: "held; more has been learned since, so a coming run will judge it again",
  not_in_config: "no longer in the config",
  damaged: "left alone: its stored state cannot be read",
  not_selected: "from when runs still read this node",
};

const ABSTAINED = "left blank: the text is unlike the coded ones, so it waits for the next training";

const MOST_SHOWN = 2000;

export const command: CommandSpec<ProjectFlags> = {
  examples: ["explain plant:WO-1001"],
  arguments: [new Argument("<space:id>", "the node").argParser(nodeId)],
  options: projectOptions(),
  async run(session, flags, [name = ""]) {
    const found = await operateOn(session, flags, (call) => explainNode(call, nodeId(name)));
    const texts = found.text.map(({ name, node, text }): Fact => [name, node ? `(${node}) ${startOf(text)}` : text]);
    const parts = [
      headlineOf(found),
      !found.isStoreOn && STORE_IS_OFF,
      found.damage,
      texts.length > 0 && section("Text now", texts, session.width),
      ...found.properties.map((property) => describeProperty(property, session.width)),
    ];
    return { json: found, text: parts.filter(Boolean).join("\n\n") };
  },
};

/** A file's text can be a megabyte. */
function startOf(text: string): string {
  if (text.length <= MOST_SHOWN) return text;
  return `${text.slice(0, MOST_SHOWN)} … (--json has all ${text.length} characters) … ${text.slice(-100)}`.replace(
    /\p{Cs}/gu,
    "",
  );
}

function headlineOf({ node, view, passedOver, failedFilters, waitsFor }: Explanation): string {
  const filters = failedFilters.map(
    ({ index, property, type, value }) =>
      `processing.filters[${index}] (${[property.join("."), type, JSON.stringify(value)].join(" ").trim()})`,
  );
  const reasons = {
    no_such_node: "there is no such node, or this identity may not read its space",
    not_in_view: `it exists, but is not in the view ${view}`,
    not_in_spaces: "its space is not in processing.spaces",
    fails_filter: `it fails ${filters.join(" and ")}`,
    blank_text: "its text is blank",
    waits_for_file: `it waits until CDF has indexed the file ${waitsFor}`,
  };
  return passedOver ? `${node} is passed over: ${reasons[passedOver]}.` : `${node} in ${view}`;
}

function describeProperty(explained: PropertyExplanation, width: number): string {
  const { property, target, state, value, answer, lastWrite: write, failure } = explained;
  const rows: Fact[] = [["Value now", formatValue(value)], ...peopleFacts(explained)];
  if (answer) rows.push(...answerFacts(answer));
  const isAbstention = state === "held" && isEmpty(answer?.value ?? null);
  if (state === "held" && !isAbstention && explained.threshold)
    rows.push(["Held because", describeThreshold(explained.threshold)]);
  for (const { id, text, value: label, similarity } of explained.nearest ?? []) {
    rows.push(["Coded like it", `${formatValue(label)}: ${id}, ${formatShare(similarity)} alike: ${shortened(text)}`]);
  }
  if (write) {
    const change = `from ${formatValue(write.before)} to ${formatValue(write.after)}`;
    rows.push(["Last write", `${change}, in run ${write.runId} at ${formatTime(write.time)}`]);
  }
  if (failure) rows.push(["Failure", `${failure.cause}: ${failure.message}`], ["Next attempt", describeRetry(failure)]);
  const heading = `${property}${target === property ? "" : ` (written to ${target})`}: ${isAbstention ? ABSTAINED : STATES[state]}`;
  return section(heading, rows, width);
}

function peopleFacts({ decisions, correction }: PropertyExplanation): Fact[] {
  const facts = decisions.map(({ verdict, value, suggestion, reviewer, time, isAudit, stands, takenBack }): Fact => {
    const what = {
      confirmed: `confirmed ${formatValue(value)}`,
      corrected: `corrected ${formatValue(suggestion)} to ${formatValue(value)}`,
      no_value: `found no value, in place of ${formatValue(suggestion)}`,
    }[verdict];
    const lapse = takenBack ? `; ${takenBack.reviewer} took it back` : stands ? "" : "; it was about an earlier text";
    return ["Decision", `${reviewer} ${what}, ${isAudit ? "in an audit " : ""}at ${formatTime(time)}${lapse}`];
  });
  if (!correction) return facts;
  const { from, to } = correction;
  const change = to === null ? `cleared ${formatValue(from)}` : `changed ${formatValue(from)} to ${formatValue(to)}`;
  return [["Corrected", `someone has ${change} in CDF`], ...facts];
}

function answerFacts(answer: ExplainedAnswer): Fact[] {
  const { value, model, confidence, runId, time, hasTextChanged, evidence, rejection, links, unresolvedLinks } = answer;
  const source = hasTextChanged ? "an earlier text: it has changed since" : "the text above";
  return [
    ["Answer", formatValue(value) === "-" ? "no value" : formatValue(value)],
    rejection && ["Rejected first", rejection],
    ["By", `${model}, in run ${runId} at ${formatTime(time)}`],
    confidence !== undefined && ["Confidence", `${confidence}: the share of such answers that were right`],
    hasTextChanged !== null && ["From", source],
    ...evidence.map(({ quote, input, node, value, part }): Fact => {
      const supported = part ? `${part} ${formatValue(partOf(value, part))}` : formatValue(value);
      return ["Evidence", `"${quote}" in ${input}${node ? ` of ${node}` : ""}, for ${supported}`];
    }),
    ...links.map(({ mention, node }): Fact => ["Link", `"${mention}" is ${nodeName(node)}`]),
    ...unresolvedLinks.map(unresolvedFact),
  ];
}

function unresolvedFact({ mention, candidates }: ExplainedAnswer["unresolvedLinks"][number]): Fact {
  const matches = candidates.length > 0 ? `several nodes: ${candidates.join(", ")}` : "no node";
  return ["Unresolved", `"${mention}" matches ${matches}`];
}
