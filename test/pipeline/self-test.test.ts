import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { ALL_CAPABILITIES } from "../../src/cdf/emulator/access.js";
import { fill } from "../../src/cdf/toolkit/template.js";
import { World } from "../support/world.js";

const shipped = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

/** The module's group, with the scopes that `stage` fills in. The pipeline of a `World` is in no data set. */
function shippedGroup() {
  const defaults = new Map(Object.entries(parse(shipped("default.config.yaml"))));
  for (const name of ["extractorReadScope", "extractorWriteScope"]) {
    defaults.set(name, { spaceIdScope: { spaceIds: ["plant"] } });
  }
  const text = fill(shipped("resources/auth/ai_property_extractor.Group.yaml"), defaults);
  return parse(text.replace(/(datasetScope|idScope):\s+ids: .*/g, "all: {}")).capabilities;
}

function selfTestWith(capabilities, quirks) {
  const world = new World({ quirks, config: { processing: { spaces: ["plant"] } } });
  world.put({ a: "component=seal" });
  const env = { ...world.project.env, CDF_TOKEN: world.project.issueToken({ capabilities }) };
  return world.call({ selfTest: true }, { env });
}

describe.each([403, 401, "empty"])("where token/inspect answers %s to the module's group", (inspectWithoutList) => {
  it("the self-test passes, and says what it could not check", async () => {
    expect(await selfTestWith(shippedGroup(), { inspectWithoutList })).toMatchObject({
      status: "success",
      warnings: [expect.stringMatching(/rights to write were not checked.*projectsAcl LIST and groupsAcl LIST/)],
    });
  });

  it("a table that cannot be read is still found", async () => {
    const narrowed = JSON.parse(JSON.stringify(shippedGroup()).replace("extraction_state_runs", "other"));
    expect(await selfTestWith(narrowed, { inspectWithoutList })).toMatchObject({
      status: "failure",
      message: expect.stringContaining("Grant rawAcl READ on ai_extractor_state/extraction_state_runs"),
    });
  });
});

it("asks for no READ where WRITE includes it", async () => {
  const writing = ALL_CAPABILITIES.map((capability) => {
    const [acl] = Object.keys(capability);
    return acl.startsWith("dataModel") ? { [acl]: { actions: ["WRITE"], scope: { all: {} } } } : capability;
  });
  expect(await selfTestWith(writing)).toMatchObject({ status: "success", warnings: [] });
});
