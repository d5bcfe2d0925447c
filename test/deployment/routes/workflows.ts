import * as z from "zod";
import { ApiError, firstDuplicate, refuse } from "../../../src/cdf/emulator/errors.js";
import { type ApiCall, Routes } from "../../../src/cdf/emulator/route.js";
import { externalId } from "./collection.js";
import { checkDataSet } from "./data-sets.js";
import { bindSession } from "./identity.js";

const WORKFLOWS = "workflows";
const TRIGGERS = "workflowTriggers";
const versionsOf = (workflow: string): string => `workflowVersions:${workflow}`;

export const cronExpression = z.string().regex(/^\S+( \S+){4}$/, "must have five fields");

const workflow = z.looseObject({ externalId, dataSetId: z.int().optional() });
const task = z.looseObject({
  externalId,
  type: z.string(),
  parameters: z.looseObject({}),
  retries: z.int().min(0).max(10).default(3),
  timeout: z.int().min(60).max(86_400).default(3600),
  onFailure: z.enum(["abortWorkflow", "skipTask"]).default("abortWorkflow"),
});
const version = z.object({
  workflowExternalId: externalId,
  version: externalId,
  workflowDefinition: z.looseObject({ tasks: z.array(task).min(1).max(200) }),
});
const onSchedule = z.looseObject({ triggerType: z.literal("schedule"), cronExpression });
const onChange = z
  .strictObject({
    triggerType: z.literal("dataModeling"),
    batchSize: z.int().min(1).max(1000),
    batchTimeout: z.int().min(10).max(86_400),
    dataModelingQuery: z.looseObject({
      with: z.record(z.string(), z.looseObject({ limit: z.int() })),
      select: z.record(z.string(), z.looseObject({})),
    }),
  })
  .refine(
    ({ batchSize, dataModelingQuery: query }) =>
      Object.keys(query.select).every((step) => query.with[step]?.limit === batchSize),
    "each selected step's limit must equal batchSize",
  );
const trigger = z.looseObject({
  externalId,
  workflowExternalId: externalId,
  workflowVersion: externalId,
  triggerRule: z.discriminatedUnion("triggerType", [onSchedule, onChange]),
  authentication: z.strictObject({ nonce: z.string() }),
});

/** Workflows are stored, and never run. */
export const workflowRoutes = new Routes();

function open(call: ApiCall, id: string, action: string): object {
  call.rights.require("workflowOrchestrationAcl", action);
  const found = call.resources.get<z.infer<typeof workflow>>(WORKFLOWS, id);
  if (!found) throw new ApiError(404, `Workflow not found: ${id}`);
  call.rights.require("workflowOrchestrationAcl", action, { dataSetId: found.dataSetId });
  return found;
}

function openVersion(call: ApiCall, id: string, version: string, action: string): object {
  open(call, id, action);
  const found = call.resources.get<object>(versionsOf(id), version);
  if (!found) throw new ApiError(404, `Workflow version not found: ${id}/${version}`);
  return found;
}

function upsert(call: ApiCall, kind: string, key: string, item: object): object {
  const createdTime = call.resources.get<{ createdTime: number }>(kind, key)?.createdTime ?? call.now;
  return call.resources.put(kind, key, { ...item, createdTime, lastUpdatedTime: call.now });
}

workflowRoutes.post("/workflows", (call) => {
  return call.items(workflow, 1).map((item) => {
    call.rights.require("workflowOrchestrationAcl", "WRITE", { dataSetId: item.dataSetId });
    checkDataSet(call, item.dataSetId);
    return upsert(call, WORKFLOWS, item.externalId, item);
  });
});

workflowRoutes.post("/workflows/versions", (call) => {
  return call.items(version, 1).map((item) => {
    open(call, item.workflowExternalId, "WRITE");
    const twice = firstDuplicate(item.workflowDefinition.tasks, ({ externalId }) => externalId);
    if (twice) refuse(`Duplicate task external id: ${twice.externalId}`);
    return upsert(call, versionsOf(item.workflowExternalId), item.version, item);
  });
});

workflowRoutes.post("/workflows/triggers", (call) => {
  return call.items(trigger, 1).map(({ authentication, ...item }) => {
    openVersion(call, item.workflowExternalId, item.workflowVersion, "WRITE");
    bindSession(call, authentication.nonce);
    const isPaused = call.resources.get<{ isPaused: boolean }>(TRIGGERS, item.externalId)?.isPaused ?? false;
    return upsert(call, TRIGGERS, item.externalId, { ...item, isPaused });
  });
});

for (const [action, isPaused] of Object.entries({ pause: true, resume: false })) {
  workflowRoutes.post(`/workflows/triggers/{id}/${action}`, (call) => {
    const found = call.resources.get<z.infer<typeof trigger>>(TRIGGERS, call.param("id"));
    if (!found) throw new ApiError(404, `Trigger not found: ${call.param("id")}`);
    open(call, found.workflowExternalId, "WRITE");
    upsert(call, TRIGGERS, found.externalId, { ...found, isPaused });
  });
}

workflowRoutes.get("/workflows/triggers", (call) => {
  call.rights.require("workflowOrchestrationAcl", "READ", {});
  return call.resources.list(TRIGGERS);
});

// After /workflows/triggers, which the first of these would match too.
workflowRoutes.get("/workflows/{id}", (call) => open(call, call.param("id"), "READ"));
workflowRoutes.get("/workflows/{id}/versions/{version}", (call) =>
  openVersion(call, call.param("id"), call.param("version"), "READ"),
);
