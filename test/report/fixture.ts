import { cli, ioOf, scratch } from "../support/cli.js";
import { csvOf } from "../support/reviewing.js";
import { userFolder } from "../support/user-folder.js";
import { World } from "../support/world.js";

export const HOSTILE = `</script><img src=x onerror="document.title='broken'"><!-- <b>bold</b>`;

/** A change, an unchanged value, a failure, and markup in a text, an id and a value. */
export function mixedWorld() {
  const properties = [
    { property: "component", writeMode: "overwrite" },
    { property: "tags", writeMode: "append" },
    "priority",
  ];
  const world = new World({ config: { extraction: { properties, evidence: "record" } } });
  world.put({
    changed: { description: "🔧 component=seal tags=oil,leak priority=2", component: "pump", tags: ["oil"] },
    same: { description: "component=seal", component: "seal" },
    failing: "component=valve priority=urgent",
    "<i>id</i>": `${HOSTILE} component=<u>part</u>`,
  });
  return world;
}

export async function runIn(world, argv) {
  const folder = scratch();
  return Object.assign(await cli(argv, ioOf(world, { cwd: folder.cwd })), { folder });
}

export const dataIn = ({ folder }) => JSON.parse(/id="data">(.*?)<\/script>/s.exec(folder.read("report.html"))[1]);

/** Work orders with a cost and a site, after a run. One was coded by a person, and one has no text. */
export async function costedWorld(extraction = {}, config = {}) {
  const world = new World({
    properties: { cost: { type: { type: "float64" } } },
    config: { extraction: { properties: ["component", "tags"], evidence: "record", ...extraction }, ...config },
  });
  world.put({
    1: { description: "first component=hose tags=leak,burst", site: "A", cost: 100 },
    2: { description: "second component=hose tags=worn,", site: "B", cost: 30 },
    3: { description: "third component=pump tags=leak,", site: "A", cost: 500 },
    4: { description: "fourth component=hose tags=leak,", site: "B", cost: 10 },
    coded: { description: "component=motor", component: "engine", site: "B", cost: 40 },
    blank: { site: "A" },
  });
  await world.call();
  return world;
}

/** An output of `extract` in in.csv, with its config in c.yaml. A row is a hose of machine A unless it says otherwise. */
export function datedFolder(rows, { extraction, ...config } = {}) {
  const usual = { text: "leak", date: "", machine: "A", cost: 1, part: "hose", partSource: "person" };
  return userFolder({
    "in.csv": csvOf(rows.map((row, place) => ({ id: `WO-${place + 1}`, ...usual, ...row }))),
    "c.yaml": JSON.stringify({ ...config, extraction: { textProperty: "text", properties: ["part"], ...extraction } }),
  });
}

export function everyDay(from, to, rest = () => ({})) {
  return Array.from({ length: (Date.parse(to) - Date.parse(from)) / 86_400_000 + 1 }, (_, day) => {
    const date = new Date(Date.parse(from) + day * 86_400_000).toISOString().slice(0, 10);
    return { date, ...rest(date, day) };
  });
}
