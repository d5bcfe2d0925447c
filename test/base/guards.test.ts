import { describe, expect, it } from "vitest";
import { configOf, program } from "../library/support.js";
import { World } from "../support/world.js";
import { csvFolder, EXTRACT } from "../table/support.js";

const filtered = (filter) => ({ processing: { filters: [filter] } });

/** Each gives the error's message and the number of model requests, for one record at the site north. */
const ENTRY_POINTS = {
  async view(rest) {
    const world = new World({ config: rest });
    world.put({ a: { description: "component=seal", site: "north" } });
    return [(await world.call()).message, world.model.requests.length];
  },
  async file(rest) {
    const user = csvFolder("text,site\npart=seal,north\n", ["part"], rest);
    return [(await user.run(EXTRACT)).json.message, user.model.requests.length];
  },
  async array(rest) {
    const user = program(configOf(["part"], rest));
    const { message } = await user.extract([{ text: "part=seal", site: "north" }]).catch((error) => error);
    return [message, user.model.requests.length];
  },
};

describe.each(Object.entries(ENTRY_POINTS))("on a %s, nothing is sent", (_, run) => {
  it.each([
    [{ property: "sight", value: "south" }, /no (column|property) "sight"/],
    [{ type: "not_exists", property: "sitee" }, /no (column|property) "sitee"/],
    [{ type: "not_exists", property: ["plant", "WorkOrder/v1", "sitee"] }, /sitee/],
    [{ type: "prefix", property: "site", value: "" }, /needs a value/],
    [{ type: "exists", property: "site", value: false }, /takes no value/],
    [{ type: "exists", property: "site", value: "south" }, /takes no value/],
  ])("past the filter %j", async (filter, message) => {
    expect(await run(filtered(filter))).toEqual([expect.stringMatching(message), 0]);
  });

  it("under a mapping that names no listed property", async () => {
    const extraction = { properties: [], propertiesToExtract: ["site"], aiPropertyMapping: { sight: "component" } };
    expect(await run({ extraction })).toEqual([expect.stringMatching(/sight: .* does not list it/), 0]);
  });

  it("under a mask that would hide only its own name", async () => {
    expect(await run({ extraction: { redact: ["email", "names"] } })).toEqual([
      expect.stringMatching(/"names" is not a ready-made pattern/),
      0,
    ]);
  });
});

it("an export of a file leaves out the rows that a filter keeps out, unless it is on a target", async () => {
  const filters = [
    { property: "site", value: "north" },
    { type: "not_exists", property: "part" },
  ];
  const user = csvFolder("text,site\npart=seal,north\npart=secret,south\n", ["part"], { processing: { filters } });
  await user.run(EXTRACT);
  await user.run("export in.csv --config c.yaml --out values.csv");
  expect(user.column("text", "values.csv")).toEqual(["part=seal"]);
});

it("a monthly cap is refused where a run may go on without the store that counts it", async () => {
  const config = { spending: { maxTokensPerMonth: 5000 }, stateStore: { onUnavailable: "continue" } };
  expect(await ENTRY_POINTS.view(config)).toEqual([expect.stringMatching(/monthly cap.*onUnavailable: fail/), 0]);
});

describe("in the library", () => {
  it("one of several text fields is refused if it is misspelt", async () => {
    const user = program(configOf(["part"], { extraction: { textProperty: ["title", "longTxt"] } }));
    await expect(user.extract([{ title: "Pump", longText: "part=seal" }])).rejects.toThrow('Did you mean "longText"?');
  });

  it.each([
    [{ dryRun: true }, "options.dryRun: Unknown option. Did you mean dryRun in the payload?"],
    [{ validat() {} }, 'options.validat: Unknown option. Did you mean "validate"?'],
  ])("handle refuses the options %j", async (options, message) => {
    const world = new World();
    world.putMany(1);
    expect(await world.call({}, options)).toMatchObject({ code: "invalid_options", message });
    expect([world.model.requests, world.applies]).toEqual([[], []]);
  });

  it("a filter may name a target that no record has yet", async () => {
    const user = program(configOf(["part"], filtered({ type: "not_exists", property: "part" })));
    expect((await user.extract([{ text: "part=seal" }])).records[0].values).toEqual({ part: "seal" });
  });

  it("no records pass any filter", async () => {
    const user = program(configOf(["part"], filtered({ property: "site", value: "north" })));
    expect(await user.extract([])).toMatchObject({ status: "success", records: [] });
  });

  it("a monthly cap, which it could not keep, is refused", async () => {
    expect(await ENTRY_POINTS.array({ spending: { maxTokensPerMonth: 5000 } })).toEqual([
      expect.stringMatching(/monthly cap.*maxTokensPerRun/),
      0,
    ]);
  });
});
