import * as z from "zod";
import { type ApiCall, type Route, Routes } from "../../../src/cdf/emulator/route.js";
import { Collection, externalId } from "./collection.js";
import { checkUploaded } from "./files.js";
import { bindSession } from "./identity.js";
import { cronExpression } from "./workflows.js";

const LIMITS = {
  timeoutMinutes: 9,
  cpuCores: { min: 1, max: 3, default: 1 },
  memoryGb: { min: 1.5, max: 5, default: 1.5 },
  runtimes: ["py310", "py311", "py312", "py313", "py314"],
  responseSizeMb: 1,
};

const secrets = z.record(z.string().regex(/^[a-z\d-]{1,15}$/), z.string());
const definition = z.looseObject({
  externalId: externalId.optional(),
  name: z.string().min(1).max(140),
  description: z.string().max(500).optional(),
  fileId: z.int(),
  functionPath: z.string().endsWith(".py").default("handler.py"),
  runtime: z.enum(LIMITS.runtimes).default("py313"),
  cpu: z.number().max(LIMITS.cpuCores.max).default(LIMITS.cpuCores.default),
  memory: z.number().max(LIMITS.memoryGb.max).default(LIMITS.memoryGb.default),
  secrets: secrets.refine((given) => Object.keys(given).length <= 30, "at most 30 secrets").optional(),
  metadata: z.record(z.string().max(32), z.string().max(512)).optional(),
});
const schedule = z.object({
  name: z.string().min(1).max(140),
  description: z.string().max(500).optional(),
  cronExpression,
  functionId: z.int(),
  data: z.looseObject({}).optional(),
  nonce: z.string(),
});
type Schedule = Omit<z.infer<typeof schedule>, "nonce"> & { externalId?: string; sessionId: number; when: string };

const functions = new Collection<z.infer<typeof definition>>("functions");
const schedules = new Collection<Schedule>("function schedules");

/** Functions and their schedules are stored, and never run. */
export const functionRoutes = new Routes();

route("GET", "/status", "READ", () => ({ status: "activated" }));
route("GET", "/limits", "READ", () => LIMITS);
route("POST", "/byids", "READ", (call) => functions.named(call));
route("POST", "/schedules/list", "READ", (call) => schedules.list(call).map(withoutData));

function route(method: Route["method"], path: string, action: string, handle: Route["handle"]): void {
  const guarded = (call: ApiCall): unknown => {
    call.rights.require("functionsAcl", action, {});
    return handle(call);
  };
  functionRoutes.all.push({ method, path: `/functions${path}`, handle: guarded });
}

/** CDF never gives a secret's value back, so it is not kept. */
route("POST", "", "WRITE", (call) => {
  return call.items(definition, 1).map((item) => {
    checkUploaded(call, item.fileId);
    const masked = item.secrets && Object.fromEntries(Object.keys(item.secrets).map((key) => [key, "***"]));
    return functions.create(call, { ...item, secrets: masked, status: "Ready" });
  });
});

route("POST", "/delete", "WRITE", (call) => {
  for (const deleted of functions.named(call)) {
    functions.delete(call, deleted);
    for (const item of schedules.list(call)) if (item.functionId === deleted.id) schedules.delete(call, item);
  }
});

route("POST", "/schedules", "WRITE", (call) => {
  const items = call.items(schedule, 1).map(({ nonce, ...item }) => {
    functions.require(call, { id: item.functionId });
    return schedules.create(call, { ...item, sessionId: bindSession(call, nonce), when: item.cronExpression });
  });
  return items.map(withoutData);
});

route("POST", "/schedules/delete", "WRITE", (call) => {
  for (const item of schedules.named(call)) schedules.delete(call, item);
});

route("GET", "/schedules/{id}/input_data", "READ", (call) => {
  const { id, data } = schedules.require(call, { id: Number(call.param("id")) });
  return { id, data };
});

function withoutData(item: Schedule): object {
  return { ...item, data: undefined };
}
