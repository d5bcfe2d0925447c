import * as z from "zod";
import type { AccessTarget, Acl } from "./access.js";
import { pageOf } from "./cursors.js";
import { ApiError, identifier, itemsBody, queryLimit, refuse } from "./errors.js";
import { type ApiCall, Routes } from "./route.js";

const PIPELINES = "extractionPipelines";
const configsOf = ({ id }: StoredPipeline): string => `extractionConfigs:${id}`;
const runsOf = ({ id }: StoredPipeline): string => `extractionRuns:${id}`;

const externalId = identifier(255);
export const definition = z.looseObject({
  externalId,
  name: z.string().min(1).max(140),
  description: z.string().max(500).nullish(),
  dataSetId: z.int().optional(),
  documentation: z.string().max(10_000).nullish(),
});
export const reference = z.object({ id: z.int().optional(), externalId: externalId.optional() });
const status = z.enum(["success", "failure", "seen"]);

const pipelineIds = itemsBody(reference, 1000).extend({ ignoreUnknownIds: z.boolean().default(false) });
const listQuery = z.object({ limit: queryLimit(100, 1000), cursor: z.string().optional() });
const configToCreate = z.object({ externalId, config: z.string().optional(), description: z.string().nullish() });
const configQuery = z.object({
  externalId,
  revision: z.coerce.number().int().optional(),
  activeAtTime: z.coerce.number().int().default(Number.MAX_SAFE_INTEGER),
});
const runsToCreate = itemsBody(
  z.strictObject({
    externalId,
    status,
    message: z.string().max(1000).nullish(),
    createdTime: z.int().min(0).optional(),
  }),
  1,
);
const runsRequest = z.object({
  filter: z.strictObject({
    externalId,
    statuses: z.array(status).optional(),
    message: z.object({ substring: z.string() }).optional(),
    createdTime: z.object({ min: z.int().optional(), max: z.int().optional() }).optional(),
  }),
  limit: z.int().min(1).max(1000).default(100),
  cursor: z.string().nullish(),
});

type StoredPipeline = z.infer<typeof definition> & { id: number; createdTime: number };
type PipelineId = z.infer<typeof reference>;
type Revision = { revision: number; createdTime: number };
type Run = { status: z.infer<typeof status>; message?: string; createdTime: number };

export const pipelineRoutes = new Routes();

function find({ resources }: ApiCall, { id, externalId }: PipelineId): StoredPipeline | undefined {
  const pipelines = resources.list<StoredPipeline>(PIPELINES);
  return pipelines.find((pipeline) => pipeline.id === id || pipeline.externalId === externalId);
}

function scopeOf({ id, dataSetId }: StoredPipeline): AccessTarget {
  return { id, pipelineId: id, dataSetId };
}

export function open(
  call: ApiCall,
  { id, externalId }: PipelineId,
  acl: Acl,
  action: "READ" | "WRITE",
): StoredPipeline {
  call.rights.require(acl, action);
  const pipeline =
    find(call, { id, externalId }) ??
    refuse(`Extraction pipeline not found: ${externalId ?? id}`, { missing: [{ id, externalId }] });
  call.rights.require(acl, action, scopeOf(pipeline));
  return pipeline;
}

export function save(call: ApiCall, pipeline: StoredPipeline): StoredPipeline {
  const { id, externalId } = pipeline;
  call.rights.require("extractionPipelinesAcl", "WRITE", scopeOf(pipeline));
  if ((find(call, { externalId })?.id ?? id) !== id) {
    throw new ApiError(409, `Duplicate external ids: ${externalId}`, { duplicated: [{ externalId }] });
  }
  return call.resources.put(PIPELINES, id, { ...pipeline, lastUpdatedTime: call.now });
}

pipelineRoutes.create("/extpipes", (call) => {
  const items = call.items(definition, 1000);
  return items.map((item) => save(call, { ...item, id: call.resources.nextId(), createdTime: call.now }));
});

pipelineRoutes.get("/extpipes", (call) => {
  call.rights.require("extractionPipelinesAcl", "READ");
  const visible = call.resources
    .list<StoredPipeline>(PIPELINES)
    .filter((pipeline) => call.rights.allows("extractionPipelinesAcl", "READ", scopeOf(pipeline)));
  return pageOf(visible, PIPELINES, call.query(listQuery));
});

pipelineRoutes.post("/extpipes/byids", (call) => {
  const { items, ignoreUnknownIds } = call.body(pipelineIds);
  call.rights.require("extractionPipelinesAcl", "READ");
  const wanted = items.filter((item) => !ignoreUnknownIds || find(call, item));
  return wanted.map((item) => open(call, item, "extractionPipelinesAcl", "READ"));
});

pipelineRoutes.post("/extpipes/config", (call) => {
  const config = call.body(configToCreate);
  const kind = configsOf(open(call, config, "extractionConfigsAcl", "WRITE"));
  const revision = call.resources.nextId(kind);
  return call.resources.put(kind, revision, { ...config, revision, createdTime: call.now });
});

pipelineRoutes.get("/extpipes/config", (call) => {
  const { externalId, revision, activeAtTime } = call.query(configQuery);
  call.rights.require("extractionConfigsAcl", "READ");
  // The Toolkit asks for the config before it has created the pipeline.
  if (!find(call, { externalId })) {
    throw new ApiError(404, `Extraction pipeline not found: ${externalId}`, { missing: [{ externalId }] });
  }
  const config = call.resources
    .list<Revision>(configsOf(open(call, { externalId }, "extractionConfigsAcl", "READ")))
    .findLast((stored) => stored.createdTime <= activeAtTime && stored.revision === (revision ?? stored.revision));
  if (!config) throw new ApiError(404, `There is no config stored for the extraction pipeline ${externalId}.`);
  return config;
});

pipelineRoutes.post("/extpipes/runs", (call) => {
  return call.body(runsToCreate).items.map((run) => {
    const pipeline = open(call, run, "extractionRunsAcl", "WRITE");
    const { dataSetId } = pipeline;
    if (dataSetId !== undefined) call.rights.require("datasetsAcl", "READ", { id: dataSetId });
    const id = call.resources.nextId();
    return call.resources.put(runsOf(pipeline), id, { id, ...run, createdTime: run.createdTime ?? call.now });
  });
});

/** Newest first. */
pipelineRoutes.post("/extpipes/runs/list", (call) => {
  const { filter, ...paging } = call.body(runsRequest);
  const { statuses, message, createdTime: { min = 0, max = Number.MAX_SAFE_INTEGER } = {} } = filter;
  const runs = call.resources
    .list<Run>(runsOf(open(call, filter, "extractionRunsAcl", "READ")))
    .filter((run) => run.createdTime >= min && run.createdTime <= max && (statuses?.includes(run.status) ?? true))
    .filter((run) => (run.message ?? "").toLowerCase().includes(message?.substring.toLowerCase() ?? ""));
  return pageOf(runs.reverse(), filter, paging);
});
