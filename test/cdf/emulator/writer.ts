import { writeSync } from "node:fs";
import { LocalProject } from "../../../src/cdf/emulator/project.js";

// Writes batches of ten nodes to a project's file, and prints a dot for each that is committed.
const [path, name, batches] = process.argv.slice(2);
const project = LocalProject.open(path);
project.api("POST", "/models/spaces", { items: [{ space: "site" }] });
for (let batch = 0; batch < Number(batches); batch++) {
  const ids = Array.from({ length: 10 }, (_, index) => `${name}-${batch}-${index}`);
  const items = ids.map((externalId) => ({ instanceType: "node", space: "site", externalId }));
  project.api("POST", "/models/instances", { items });
  writeSync(1, ".");
}
project.close();
