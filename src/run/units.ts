import type { Config } from "../base/config/schema.js";
import { ConfigError } from "../base/errors.js";
import { hasStatus } from "../cdf/errors.js";
import { readUnits } from "../cdf/units.js";
import { unknownUnits } from "../extract/plan/fields.js";
import { UnitCatalogue } from "../extract/units/catalogue.js";
import type { Call } from "./call.js";

/** CDF's catalogue, with the config's units checked against it. A group that may not read it gets the standard one. */
export async function catalogueFor(call: Call, config: Config): Promise<UnitCatalogue> {
  const units = await readUnits(call.cdf()).catch((error: unknown) => {
    if (!hasStatus(error, 401, 403, 404)) throw error;
    call.log.warn(`CDF did not give its catalogue of units (${error.status}), so the built-in one is used.`);
    return [];
  });
  const catalogue = new UnitCatalogue(units);
  const problems = unknownUnits(config, catalogue);
  if (problems.length > 0) throw new ConfigError(problems);
  return catalogue;
}
