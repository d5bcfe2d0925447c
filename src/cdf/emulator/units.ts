import * as z from "zod";
import type { Unit } from "../types.js";
import { ApiError, firstDuplicate, identifier, itemsBody, refuse } from "./errors.js";
import { localUnits } from "./modeling/units.js";
import { type ApiCall, Routes } from "./route.js";

const byIds = itemsBody(z.object({ externalId: identifier(255) }), 1000).extend({
  ignoreUnknownIds: z.boolean().default(false),
});

function readable({ quirks }: ApiCall): Unit[] {
  if (quirks.unitsAccess === "refused") throw new ApiError(403, "Subject does not have access to the units.");
  return localUnits();
}

export const unitRoutes = new Routes();

unitRoutes.get("/units", readable);

unitRoutes.post("/units/byids", (call) => {
  const known = readable(call);
  const { items, ignoreUnknownIds } = call.body(byIds);
  const repeated = firstDuplicate(items, ({ externalId }) => externalId);
  if (repeated && call.quirks.repeatedUnitIds === "refused") refuse("Duplicate ids.", { duplicated: [repeated] });
  const found = items.map(({ externalId }) => known.find((unit) => unit.externalId === externalId));
  const missing = items.filter((_, index) => !found[index]);
  if (missing.length > 0 && !ignoreUnknownIds) refuse("Units not found.", { missing });
  return found.filter((unit) => unit !== undefined);
});
