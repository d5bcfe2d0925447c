import { randomUUID } from "node:crypto";
import * as z from "zod";
import { ApiError, queryFlag, refuse } from "../../../src/cdf/emulator/errors.js";
import { type ApiCall, Routes } from "../../../src/cdf/emulator/route.js";
import { Collection, type Created, externalId } from "./collection.js";
import { checkDataSet } from "./data-sets.js";

const UPLOADS = "uploads";
const CONTENTS = "fileContents";

const metadata = z.looseObject({
  externalId: externalId.optional(),
  name: z.string().min(1).max(256),
  dataSetId: z.int().optional(),
});
type File = z.infer<typeof metadata> & { uploaded: boolean };

const files = new Collection<File>("files");

export const fileRoutes = new Routes();

fileRoutes.post("/files/byids", (call) => named(call, "READ"));
fileRoutes.all.push({ method: "PUT", path: "/uploads/{ticket}", fromRoot: true, isPublic: true, handle: upload });

export function checkUploaded(call: ApiCall, id: number): void {
  if (!files.require(call, { id }).uploaded) refuse(`The file ${id} has not been uploaded.`);
}

function named(call: ApiCall, action: string): Created<File>[] {
  call.rights.require("filesAcl", action);
  const items = files.named(call);
  for (const { dataSetId } of items) call.rights.require("filesAcl", action, { dataSetId });
  return items;
}

fileRoutes.create("/files", (call) => {
  const given = { ...call.body(metadata), uploaded: false };
  const { externalId, dataSetId } = given;
  call.rights.require("filesAcl", "WRITE", { dataSetId });
  checkDataSet(call, dataSetId);
  const { overwrite } = call.query(z.object({ overwrite: queryFlag(false) }));
  const old = overwrite && externalId !== undefined ? files.find(call, { externalId }) : undefined;
  const file = old ? files.save(call, { ...old, ...given }) : files.create(call, given);
  const ticket = randomUUID();
  call.resources.put(UPLOADS, ticket, file.id);
  return { ...file, uploadUrl: `${call.url.origin}/uploads/${ticket}` };
});

function upload(call: ApiCall): void {
  const id = call.resources.get<number>(UPLOADS, call.param("ticket"));
  if (id === undefined) throw new ApiError(403, "This upload address is unknown, or has been used.");
  call.resources.delete(UPLOADS, call.param("ticket"));
  call.resources.put(CONTENTS, id, call.bytes().toString("base64"));
  files.save(call, { ...files.require(call, { id }), uploaded: true, uploadedTime: call.now });
}

// CDF would hand out an address for the bytes. The local project answers in JSON only.
fileRoutes.get("/files/{id}/content", (call) => {
  const { id, dataSetId } = files.require(call, { id: Number(call.param("id")) });
  call.rights.require("filesAcl", "READ", { dataSetId });
  checkUploaded(call, id);
  return { base64: call.resources.get(CONTENTS, id) };
});

fileRoutes.post("/files/delete", (call) => {
  for (const file of named(call, "WRITE")) {
    files.delete(call, file);
    call.resources.delete(CONTENTS, file.id);
  }
});
