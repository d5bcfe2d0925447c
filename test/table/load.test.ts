import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { onFullDisk } from "../support/full-disk.js";
import { configOf, csvFolder, EXTRACT, OUT } from "./support.js";

const view = { space: "s", externalId: "Order", version: "v1" };
const CSV = "id,text,part\n1,part=a,coded\n2,part=b,\n3,part=c,\n4,part=d,\n5,part=e,\n6,part=f,\n";

/** An output in which row 2 is corrected and row 3 cleared, and review has corrected row 4 and emptied row 5. */
async function reviewed(property, importing = (run) => run()) {
  const user = csvFolder(CSV, [property], { view });
  const container = { type: "container", space: "s", externalId: "Order" };
  const each = (of) => ({ text: of("text"), part: of("part") });
  const model = {
    Space: { space: "s" },
    Container: { space: "s", externalId: "Order", properties: each(() => ({ type: { type: "text" } })) },
    View: { ...view, properties: each((name) => ({ container, containerPropertyIdentifier: name })) },
  };
  for (const [kind, content] of Object.entries(model)) user.write(`a.${kind}.yaml`, JSON.stringify(content));
  await user.run(EXTRACT);
  user.edit((rows) => [Object.assign(rows[1], { part: "mine" }), Object.assign(rows[2], { part: "" })]);
  await user.run("review in.csv --config c.yaml --audit 3 --export sheet.csv");
  const verdicts = { "part=d": { rightValue: "decided" }, "part=e": { correct: "no" } };
  user.edit((rows) => rows.map((row) => Object.assign(row, verdicts[row.text])), { name: "sheet.csv" });
  await importing(() => user.run("review in.csv --config c.yaml --import sheet.csv"));
  const load = (name) => user.run(`load a.Space.yaml a.Container.yaml a.View.yaml ${name} --config c.yaml --json`);
  const exported = async () => {
    await user.run("export --local --config c.yaml --out project.csv --yes");
    const [ids, parts] = ["externalId", "part"].map((header) => user.column(header, "project.csv"));
    return ids.toSorted().map((id) => parts[ids.indexOf(id)]);
  };
  return { ...user, load, exported };
}

describe("an output that is loaded into the local project", () => {
  it("brings people's values, corrections and decisions, and none of the model's answers", async () => {
    const user = await reviewed("part");
    const { json, stderr } = await user.load(OUT);
    expect([json.decisions, stderr]).toEqual([
      4,
      expect.stringContaining("the extractor's values in part are left out"),
    ]);
    expect(await user.exported()).toEqual(["coded", "mine", "", "decided", "", ""]);

    await user.run("run --local");
    expect(user.model.asked).toEqual(["part=f"]);
    expect((await user.load(OUT)).json).toMatchObject({ decisions: 0, records: [{ unchanged: 6 }] });
    expect(await user.exported()).toEqual(["coded", "mine", "", "decided", "", "f"]);
  });

  it("brings the decisions that could not be written to it", async () => {
    const user = await reviewed("part", onFullDisk);
    expect(user.column("part")).toEqual(["coded", "mine", "", "d", "e", "f"]);
    await user.load(OUT);
    await user.run("run --local");
    expect(await user.exported()).toEqual(["coded", "mine", "", "decided", "", "f"]);
  });

  it("counts only the coded rows as coded", async () => {
    const user = await reviewed("part");
    user.write("c.yaml", configOf([{ property: "part", learnFrom: true }], { view }));
    await user.load(OUT);
    expect((await user.run("run --local --json")).json.learning).toMatchObject([{ coded: 1, labels: 5 }]);
  });

  it("keeps an emptied cell empty by its notes, where the answers file is gone", async () => {
    const user = await reviewed({ property: "part", learnFrom: true });
    renameSync(join(user.cwd, OUT), join(user.cwd, "moved.csv"));
    await user.load("moved.csv");
    await user.run("run --local");
    expect(await user.exported()).toEqual(["coded", "mine", "", "decided", "", "f"]);
  });
});
