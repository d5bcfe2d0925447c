import { cli, ioOf, scratch } from "../support/cli.js";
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
