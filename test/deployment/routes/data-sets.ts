import * as z from "zod";
import { checked, itemsBody } from "../../../src/cdf/emulator/errors.js";
import { type ApiCall, Routes } from "../../../src/cdf/emulator/route.js";
import { Collection, externalId } from "./collection.js";

const dataSet = z.strictObject({
  externalId: externalId.optional(),
  name: z.string().min(1).max(50).optional(),
  description: z.string().min(1).max(500).optional(),
  metadata: z.record(z.string(), z.string()).optional(),
  writeProtected: z.boolean().default(false),
});
const change = z.object({ set: z.unknown().optional(), setNull: z.boolean().optional() });
const updates = itemsBody(z.object({ externalId, update: z.record(z.string(), change) }), 10);

const dataSets = new Collection<z.infer<typeof dataSet>>("data sets");

export const dataSetRoutes = new Routes();

export function checkDataSet(call: ApiCall, id: number | undefined): void {
  if (id !== undefined) dataSets.require(call, { id });
}

dataSetRoutes.create("/datasets", (call) => {
  call.rights.require("datasetsAcl", "WRITE", {});
  return call.items(dataSet, 10).map((item) => dataSets.create(call, item));
});

dataSetRoutes.post("/datasets/byids", (call) => {
  call.rights.require("datasetsAcl", "READ");
  const items = dataSets.named(call);
  for (const { id } of items) call.rights.require("datasetsAcl", "READ", { id });
  return items;
});

dataSetRoutes.post("/datasets/update", (call) => {
  return call.body(updates).items.map(({ externalId, update }) => {
    const { id, createdTime, lastUpdatedTime, ...stored } = dataSets.require(call, { externalId });
    call.rights.require("datasetsAcl", "WRITE", { id });
    const changes = Object.entries(update).map(([name, { set }]) => [name, set]);
    const changed = checked(dataSet, { ...stored, ...Object.fromEntries(changes) });
    return dataSets.save(call, { ...changed, id, createdTime, lastUpdatedTime });
  });
});
