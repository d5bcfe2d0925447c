import { describe, expect, it } from "vitest";
import { loadDataModel } from "../../../src/cdf/emulator/toolkit-yaml.js";
import { opened } from "../../compatibility/samples.js";
import { userFolder } from "../../support/user-folder.js";
import { id, link, node, plant, refusal, view } from "./plant.js";

const standard = (name) => {
  const [space, externalId] = name.split(":");
  return { space, externalId };
};
const standardView = (name) => ({ type: "view", ...standard(name), version: "v1" });
const mapping = (container, containerPropertyIdentifier) => ({ container, containerPropertyIdentifier });
const OWN = { space: "plant", externalId: "Item" };

/** A module whose view implements a standard view, and whose container requires that view's. */
function moduleOn(name, properties = {}) {
  const text = { type: { type: "text" } };
  const owner = { type: { type: "direct", container: standard("cdf_apps_shared:CDF_User") } };
  const own = { longText: text, component: text, owner };
  const mapped = Object.fromEntries(Object.keys(own).map((key) => [key, mapping(OWN, key)]));
  const files = {
    "model/plant.Space.yaml": { space: "plant" },
    "model/item.Container.yaml": { ...OWN, properties: own, constraints: { base: { require: standard(name) } } },
    "model/item.View.yaml": {
      ...OWN,
      version: "v1",
      implements: [standardView(name)],
      properties: { ...mapped, ...properties },
    },
  };
  return Object.fromEntries(Object.entries(files).map(([path, value]) => [path, JSON.stringify(value)]));
}

const load = (project, files) =>
  loadDataModel(
    project,
    Object.entries(files).map(([path, text]) => ({ path, text })),
  );

describe("a module on a standard model", () => {
  it.each([
    ["cdf_idm:CogniteMaintenanceOrder", "name,priority,mainAsset,startTime", "Fix,2,P-1,2026-01-02T03:00:00Z"],
    ["cdf_idm:CogniteOperation", "personHours,maintenanceOrder", "1.5,WO-1"],
    ["cdf_idm:CogniteNotification", "status,asset,source", "open,P-1,SAP"],
    ["cdf_cdm:CogniteSchedulable", "endTime", "2026-01-02T03:00:00Z"],
    ["cdf_cdm:CogniteVisualizable", "object3D", "box"],
    ["cdf_cdm:CogniteAsset", "parent,tags", "P-1,a|b"],
    ["cdf_cdm:CogniteEquipment", "files,serialNumber", "F-1|F-2,X9"],
    ["cdf_cdm:CogniteEquipmentType", "code", "PU"],
    ["cdf_cdm:CogniteTimeSeries", "type,sourceUnit", "numeric,bar"],
    ["cdf_cdm:CogniteFile", "mimeType,category", "text/plain,report"],
    ["cdf_3d_schema:Transformation3d", "scaleX", "1.5"],
    ["cdf_360_image_schema:Image360", "label,station,translationZ", "Deck,S-1,2"],
  ])("loads, takes rows with inherited properties, and is extracted from: %s", async (name, columns, cells) => {
    const user = userFolder({
      ...moduleOn(name),
      "rows.csv": `externalId,longText,${columns}\na,component=seal,${cells}\n`,
    });
    const loaded = await user.run("load --local model rows.csv --view plant:Item/v1 --json");
    expect([loaded.json.records, loaded.stderr]).toMatchObject([[{ created: 1 }], ""]);
    expect((await user.run("init --local --view plant:Item/v1 --out config.yaml")).code).toBe(0);
    expect((await user.run("run --local --config config.yaml --json")).json).toMatchObject({ updated: 1, failed: 0 });
  });

  it("inherits the edges of a view that stores nothing", () => {
    const { project, post } = plant();
    const entity = { ...standardView("cdf_3d_schema:Cdf3dEntity"), version: "1" };
    load(project, { "a.View.yaml": JSON.stringify({ ...view("A"), implements: [entity] }) });
    const [{ properties }] = post("/models/views/byids", { items: [view("A")] }).items;
    expect(properties.inModel3d).toMatchObject({ source: { externalId: "Cdf3dModel", version: "1" } });
  });

  it("shares a stored property with the standard view, under the container's name for it", () => {
    const { project, apply, post } = plant();
    const above = mapping(standard("cdf_cdm:CogniteAsset"), "assetHierarchy_parent");
    load(project, moduleOn("cdf_cdm:CogniteAsset", { above }));
    apply([node("a", { above: link("b") }, standardView("plant:Item"))]);
    const sources = [{ source: standardView("cdf_cdm:CogniteAsset") }];
    const [{ properties }] = post("/models/instances/byids", { items: [id("a")], sources }).items;
    expect(properties.cdf_cdm["CogniteAsset/v1"]).toEqual({ parent: link("b") });
  });

  it.each([
    [moduleOn("cdf_idm:CogniteWorkOrder"), "containers do not exist: 'cdf_idm:CogniteWorkOrder'"],
    [
      moduleOn("cdf_cdm:CogniteAsset", { up: mapping(standard("cdf_cdm:CogniteAsset"), "parent") }),
      "'parent' does not",
    ],
    [
      { "a.View.yaml": JSON.stringify({ ...view("A"), implements: [standardView("cdf_idm:CogniteAsset")] }) },
      "views do not exist: 'cdf_idm:CogniteAsset/v1'",
    ],
    [{ "a.Space.yaml": "space: cdf_idm" }, "read-only"],
  ])("is refused for what really is missing, or is CDF's (%#)", (files, words) => {
    expect(() => load(plant().project, files)).toThrow(words);
  });
});

describe("the standard views", () => {
  it("have relations that lead to views, and reverse ones that lead back through a stored relation", () => {
    const { items } = plant().get("/models/views?includeGlobal=true&limit=1000");
    const find = ({ space, externalId }) =>
      items.find((item) => item.space === space && item.externalId === externalId);
    const properties = items.filter(({ isGlobal }) => isGlobal).flatMap((item) => Object.values(item.properties));
    for (const { type, through, source = type.source } of properties) {
      if (type?.type === "direct" || source) expect(find(source)).toBeDefined();
      if (through) expect(find(through.source).properties[through.identifier].type.type).toBe("direct");
    }
    expect(find(standard("cdf_cdm:Cognite3DObject")).properties).toMatchObject({
      asset: { connectionType: "single_reverse_direct_relation" },
      images360: { connectionType: "multi_edge_connection", type: { externalId: "image-360-annotation" } },
    });
  });

  it.each([
    ["cdf_cdm:CogniteAsset", { root: link("b") }, "read-only"],
    ["cdf_cdm:CogniteFile", { isUploaded: true }, "read-only"],
    ["cdf_cdm:CogniteTimeSeries", { name: "No type" }, "requires data|Missing value"],
    ["cdf_cdm:CogniteDiagramAnnotation", { confidence: 1 }, "for edges"],
  ])("refuse what CDF refuses: %s %j", (name, values, words) => {
    const { apply } = plant();
    const writing = { ...values, ...(name.endsWith("Series") && { sourceUnit: "bar" }) };
    expect(refusal(() => apply([node("a", writing, standardView(name))]))).toMatch(new RegExp(`^400 .*(${words})`));
  });
});

it.each([
  ["record", {}],
  ["edge", { equals: { property: ["edge", "type"], value: link("flow") } }],
])("a container and view of %ss load, and take no node", (usedFor, filter) => {
  const { define, post, apply } = plant();
  define("Event", { note: { type: { type: "text" } } }, { usedFor });
  const [stored] = post("/models/views/byids", { items: [view("Event")] }).items;
  expect(
    post("/models/views", { items: [{ ...view("Kind"), implements: [view("Event")], filter }] }).items,
  ).toMatchObject([{ usedFor: stored.usedFor }]);
  expect(refusal(() => apply([node("a", { note: "n" }, view("Event"))]))).toContain(`is for ${usedFor}s`);
});

// The release made it. A call filled `endTime` of the activity, and the view Timed maps its `startTime`.
describe("a file from when the core model was laid out otherwise", () => {
  const SAMPLE = "format-1-core.db";
  const valuesOf = (world, name) => {
    const source = standardView(name);
    const { items } = world.project.api("POST", "/models/instances/list", { sources: [{ source }] });
    return items.map(({ version, properties }) => [version, properties[source.space][`${source.externalId}/v1`]]);
  };

  it("keeps every value and view, and gains the other models", () => {
    const world = opened(SAMPLE);
    const [parent, object3D] = ["top", "box"].map((externalId) => ({ space: "plant", externalId }));
    expect(valuesOf(world, "cdf_cdm:CogniteAsset")).toEqual([[1, { name: "Pump", parent, object3D }]]);
    expect(valuesOf(world, "plant:Timed")).toEqual([[2, { began: "2026-03-01T08:00:00+00:00" }]]);
    expect(valuesOf(world, "cdf_cdm:CogniteSchedulable")).toMatchObject([
      [2, { endTime: "2026-03-01T10:00:00+00:00" }],
    ]);
    expect(valuesOf(world, "cdf_idm:CogniteOperation")).toEqual([]);
  });

  it("asks nothing again, and still knows which value is ours", async () => {
    const world = opened(SAMPLE);
    expect(await world.call()).toMatchObject({ status: "success", asked: 0, updated: 0, warnings: [] });
    expect(world.row("job").properties.endTime.target_id).toBe("cdf_cdm:CogniteSchedulable.endTime");
  });
});
