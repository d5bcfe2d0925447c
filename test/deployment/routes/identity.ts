import { randomUUID } from "node:crypto";
import * as z from "zod";
import { refuse } from "../../../src/cdf/emulator/errors.js";
import { type ApiCall, Routes } from "../../../src/cdf/emulator/route.js";
import { Collection } from "./collection.js";

const NONCES = "nonces";
const NONCE_LIFETIME_MS = 60_000;

const grant = z.strictObject({ actions: z.array(z.string()).min(1), scope: z.record(z.string(), z.looseObject({})) });
const group = z.looseObject({ name: z.string().min(1), capabilities: z.array(z.record(z.string(), grant)).optional() });
const credentials = z.strictObject({ clientId: z.string().min(1), clientSecret: z.string().min(1) });

const groups = new Collection<z.infer<typeof group> & { externalId?: string }>("groups");

/** A group is only stored. `LocalProject.issueToken` gives its capabilities force. */
export const identityRoutes = new Routes();

identityRoutes.get("/groups", (call) => {
  call.rights.require("groupsAcl", "LIST", {});
  return groups.list(call).map(withoutTimes);
});

function withoutTimes({ createdTime: _created, lastUpdatedTime: _updated, ...rest }: Record<string, unknown>): object {
  return { ...rest, isDeleted: false };
}

identityRoutes.create("/groups", (call) => {
  call.rights.require("groupsAcl", "CREATE", {});
  return call.items(group, 100).map((item) => withoutTimes(groups.create(call, item)));
});

identityRoutes.post("/groups/delete", (call) => {
  call.rights.require("groupsAcl", "DELETE", {});
  for (const id of call.items(z.int(), 100)) groups.delete(call, groups.require(call, { id }));
});

/** Any credentials will do, and the secret is not kept. */
identityRoutes.post("/sessions", (call) => {
  call.rights.require("sessionsAcl", "CREATE", {});
  return call.items(credentials, 1).map(({ clientId }) => {
    const [id, nonce] = [call.resources.nextId(), randomUUID()];
    call.resources.put(NONCES, nonce, { id, expiresAtMs: call.now + NONCE_LIFETIME_MS });
    return { id, type: "CLIENT_CREDENTIALS", status: "READY", nonce, clientId };
  });
});

/** Uses a nonce up, and gives its session's id. */
export function bindSession(call: ApiCall, nonce: string): number {
  const session = call.resources.get<{ id: number; expiresAtMs: number }>(NONCES, nonce);
  if (!session || session.expiresAtMs < call.now) refuse("The session's nonce is unknown, used or expired.");
  call.resources.delete(NONCES, nonce);
  return session.id;
}
