import { Document, isSeq, visit, type YAMLMap } from "yaml";
import { type Files, kindOf } from "./resources.js";
import { parseTemplate, printTemplate, resolve, type Values } from "./template.js";

/*
 * The Toolkit deletes nothing that a module has dropped, and a trigger or schedule that stays goes on starting runs.
 * So the module keeps a version of it that starts none, in files named stopped.*, until the user deletes those.
 */

/** The key that identifies a resource of each kind. */
const ID_KEYS = {
  WorkflowTrigger: "externalId",
  Schedule: "name",
  Workflow: "externalId",
  WorkflowVersion: "workflowExternalId",
};
type Kind = keyof typeof ID_KEYS;

const YEARLY = "0 0 1 1 *";
const HEADING = "What the module no longer runs. Delete this file once you have deleted these in CDF.";

export function itemsOf(files: Files, kind: Kind): YAMLMap[] {
  return [...files].flatMap(([path, text]) => (kindOf(path) === kind ? itemsIn(parseTemplate(text)) : []));
}

function itemsIn({ contents }: Document): YAMLMap[] {
  return (isSeq(contents) ? contents.items : [contents]) as YAMLMap[];
}

/** `wanted`, and what stops whatever started runs in `before` and is not wanted now. */
export function withStopped(before: Files, wanted: Files, environments: Values[]): Files {
  const isSame = (one: unknown, other: unknown): boolean =>
    one === other || environments.some((values) => resolve(String(one), values) === resolve(String(other), values));
  const dropped = (kind: Kind): YAMLMap[] => {
    const staying = itemsOf(wanted, kind).map((item) => item.get(ID_KEYS[kind]));
    return itemsOf(before, kind).filter((item) => !staying.some((id) => isSame(id, item.get(ID_KEYS[kind]))));
  };
  const [triggers, schedules] = [dropped("WorkflowTrigger"), dropped("Schedule")];
  const ofTriggers = (kind: Kind): YAMLMap[] =>
    dropped(kind).filter((item) => triggers.some((each) => each.get("workflowExternalId") === item.get(ID_KEYS[kind])));

  // A removed pipeline's own variables and client may be gone, so nothing here relies on them.
  const [running] = [...itemsOf(wanted, "WorkflowTrigger"), ...itemsOf(wanted, "Schedule")];
  for (const item of [...triggers, ...schedules]) {
    item.set("authentication", (running?.get("authentication") as YAMLMap | undefined)?.clone());
  }
  for (const trigger of triggers) {
    trigger.set("isPaused", true);
    if (trigger.hasIn(["triggerRule", "cronExpression"])) trigger.setIn(["triggerRule", "cronExpression"], YEARLY);
  }
  for (const schedule of schedules) {
    // A schedule cannot be paused. This one names no pipeline, so its yearly call ends at once.
    schedule.set("description", "Stopped.");
    schedule.set("cronExpression", YEARLY);
    schedule.setIn(["data", "ExtractionPipelineExtId"], "(stopped)");
  }
  const stopped: [string, YAMLMap[]][] = [
    ["workflows/stopped.WorkflowTrigger.yaml", triggers],
    ["workflows/stopped.Workflow.yaml", ofTriggers("Workflow")],
    ["workflows/stopped.WorkflowVersion.yaml", ofTriggers("WorkflowVersion")],
    ["functions/stopped.Schedule.yaml", schedules],
  ];
  const wasPaused = itemsOf(before, "WorkflowTrigger").filter((item) => item.has("isPaused"));
  const isResumed = (id: unknown): boolean => wasPaused.some((item) => isSame(id, item.get("externalId")));
  return new Map([
    ...[...wanted].map(([path, text]) => [path, withResumed(path, text, isResumed)] as const),
    ...stopped.flatMap(([path, items]) => (items.length > 0 ? [[path, fileOf(items)] as const] : [])),
  ]);
}

/** The Toolkit resumes a trigger only if told to. The others say nothing, so that a pause by hand outlasts a deploy. */
function withResumed(path: string, text: string, isResumed: (id: unknown) => boolean): string {
  const document = kindOf(path) === "WorkflowTrigger" ? parseTemplate(text) : undefined;
  if (!document || !isResumed(document.get("externalId"))) return text;
  document.set("isPaused", false);
  return printTemplate(document);
}

function fileOf(items: YAMLMap[]): string {
  const document = new Document(items);
  // A comment can move each time it is read and printed, which would make the file look out of date.
  visit(document, { Node: (_, node) => void Object.assign(node, { commentBefore: undefined }) });
  return `# ${HEADING}\n\n${printTemplate(document)}`;
}
