// `npm start`: the function on a local project of synthetic work orders, through the commands that a user would type.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const EXAMPLE = "examples/coded-orders";
const FOLDER = ".ai-extractor/start";
const PROJECT = `${FOLDER}/project.db`;
const EDITED = "coded_orders:WO-20001";

/** `command` runs one command line in `cwd`, and gives its JSON. */
export async function start({ cwd, command, print }) {
  const local = (line) => command([...line.split(" "), "--local", PROJECT, "--json"]);
  rmSync(join(cwd, FOLDER), { recursive: true, force: true });

  const loaded = await local(`load ${EXAMPLE}/data_modeling ${EXAMPLE}/orders.csv --config ${EXAMPLE}/pipeline.yaml`);
  print(`1. Loaded ${loaded.records[0].created} synthetic work orders into a local stand-in for CDF.`);

  const first = await local("run");
  print(`2. First run: trained on the ${first.learning[0].labels} orders that have a failure mode. No model, no key.`);
  print(
    `   Filled ${first.updated} of the other ${first.processed}, and held ${first.held} uncertain ones for review.`,
  );
  print(`   Stored its cursor: ${first.cursor}`);

  await local(`load ${EXAMPLE}/edit.csv`);
  print(`3. Edited the text of ${EDITED}.`);

  const second = await local("run");
  const { text, properties } = await local(`explain ${EDITED}`);
  print(`4. Second run: continued from the cursor, and processed ${second.processed} order.`);
  print(`   "${text[0].text}" -> ${properties[0].value}`);

  print(`\nLook around:\n  npx ai-extractor status --local ${PROJECT}`);
  print("Next, code your own CSV or workbook in a page. To try it, take examples/raw-export/orders.csv:");
  print("  npx ai-extractor open your-file.xlsx");
}

function builtCommand(argv) {
  try {
    return JSON.parse(execFileSync(process.execPath, ["dist/cli.js", ...argv], { stdio: "pipe" }));
  } catch ({ stdout, stderr }) {
    console.error(`"ai-extractor ${argv.join(" ")}" failed. If dist/ is missing or old, run "npm run build".`);
    console.error(`${stderr}${stdout}`);
    process.exit(1);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  await start({ cwd: ".", command: builtCommand, print: console.log });
