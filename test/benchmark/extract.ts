import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openTable } from "../../src/table/formats/table.js";
import { writeTable } from "../../src/table/formats/write-table.js";
import { answerFor, MODEL } from "./plant.js";
import { gauged, libraryCall, serveModel } from "./stage.js";
import { atLeast, atMost, count, holds, under } from "./targets.js";

/* The `extract` command, as a process, with a model that answers at once, ten rows a prompt. */

const PROPERTIES = ["component", "discipline", "equipment"];
const CONFIG = {
  llm: { provider: "openai", model: MODEL },
  extraction: { textProperty: "description", properties: PROPERTIES },
  processing: { llmBatchSize: 10 },
};
const LAST_SPREADSHEET_COLUMN = 16_384;

const ordersOf = (length) =>
  Array.from({ length }, (_, index) => ({
    id: 4_000_000 + index,
    description: `Pump ${10 + (index % 80)}KA${100_000 + index} runs hot and leaks at the drive end seal`,
  }));

/** Runs the command twice on `rows` distinct rows, and checks every cell. The second run must ask nothing. */
async function extract(bench, { rows, cli = bench.cli, header = ["id", "description"], format = "csv" }) {
  const folder = mkdtempSync(join(bench.folder, "extract-"));
  const [input, output, config] = [`in.${format}`, `out.${format}`, "config.yaml"].map((name) => join(folder, name));
  await writeTable(input, input, [[header], ordersOf(rows).map(Object.values)], { delimiter: "," });
  writeFileSync(config, JSON.stringify(CONFIG));
  const provider = await serveModel({ admitted: 1000, latencyMs: 0 });
  const timed = async () => {
    const startMs = Date.now();
    const args = [cli, "extract", input, "--config", config, "--out", output, "--json"];
    return {
      ...(await gauged(bench.node, args, { OPENAI_BASE_URL: provider.url })),
      seconds: (Date.now() - startMs) / 1000,
    };
  };
  try {
    const first = await timed();
    const answersMegabytes = statSync(`${output}.db`).size / 1e6;
    const again = await timed();
    if (again.asked > 0) throw new Error(`The second run asked about ${again.asked} rows.`);
    await checkOutput(output, rows);
    const run = { ...first, ...(await provider.counts()), written: rows, rate: rows / first.seconds, requests: 0 };
    return { ...run, answersMegabytes, again };
  } finally {
    provider.close();
    rmSync(folder, { recursive: true });
  }
}

async function extractInProgram(bench, rows) {
  const [input, config] = ["in.jsonl", "config.yaml"].map((name) => join(bench.folder, name));
  await writeTable(input, input, [[["id", "description"]], ordersOf(rows).map(Object.values)], {});
  writeFileSync(config, JSON.stringify(CONFIG));
  const provider = await serveModel({ admitted: 1000, latencyMs: 0 });
  try {
    const startMs = Date.now();
    const args = libraryCall(bench.cli, "extract", input, config);
    const result = await gauged(bench.node, args, { OPENAI_BASE_URL: provider.url });
    const seconds = (Date.now() - startMs) / 1000;
    return { ...result, ...(await provider.counts()), seconds, written: rows, rate: rows / seconds, requests: 0 };
  } finally {
    provider.close();
  }
}

async function checkOutput(path, expected) {
  let rows = 0;
  const { columns, batches } = await openTable(path, path, { required: [], expected: PROPERTIES });
  for (const { cells } of [...batches()].flat()) {
    const row = Object.fromEntries(columns.map((name, at) => [name, cells[at]]));
    const answer = answerFor(row.description);
    const isRight = row.id === String(4_000_000 + rows++) && PROPERTIES.every((name) => row[name] === answer[name]);
    if (!isRight) throw new Error(`Wrong values were written: ${JSON.stringify(row)}`);
  }
  if (rows !== expected) throw new Error(`${rows} rows were written, of ${expected}.`);
}

const described = ({ answersMegabytes, again }) =>
  `answers ${answersMegabytes.toFixed(1)} MB, again in ${again.seconds.toFixed(1)} s (${again.cpuSeconds.toFixed(1)} s of CPU)`;

export const EXTRACT_CASES = {
  extract: {
    title: "extract: 100,000 rows, an instant model, 10 a prompt",
    async measure(bench) {
      const rows = 100_000 * bench.scale;
      const run = await extract(bench, { rows });
      const verdicts = [
        under(300, run.megabytes, count, "MB"),
        under(50, run.answersMegabytes, count, "MB of answers"),
      ];
      if (!bench.released) return { run, verdicts, note: `${described(run)}; give --released to compare its speed` };
      const old = await extract(bench, { rows, cli: bench.released });
      const times = (ratio) => ratio.toFixed(2);
      verdicts.push(atLeast(1, old.cpuSeconds / run.cpuSeconds, times, "times the release's speed, by CPU time"));
      const before = `${old.seconds.toFixed(1)} s, ${old.cpuSeconds.toFixed(1)} s of CPU, ${count(old.megabytes)} MB`;
      return { run, verdicts, note: `${described(run)}\n  released: ${before}, ${described(old)}` };
    },
  },
  "extract-million": {
    title: "extract: 1,000,000 rows",
    async measure(bench) {
      const run = await extract(bench, { rows: 1_000_000 * bench.scale });
      return { run, note: described(run), verdicts: [under(1000, run.megabytes, count, "MB")] };
    },
  },
  "extract-workbook": {
    title: "extract: a workbook of 1,000,000 rows",
    async measure(bench) {
      const run = await extract(bench, { rows: 1_000_000 * bench.scale, format: "xlsx" });
      const megabytes = Math.max(run.megabytes, run.again.megabytes);
      return { run, note: described(run), verdicts: [under(700, megabytes, count, "MB")] };
    },
  },
  "extract-library": {
    title: "The library's extract: 500,000 records",
    async measure(bench) {
      const rows = 500_000 * bench.scale;
      const run = await extractInProgram(bench, rows);
      return { run, verdicts: [holds(run.filled === rows, "all are filled"), under(700, run.megabytes, count, "MB")] };
    },
  },
  "extract-stray": {
    title: "extract: 5,000 rows, and a stray header cell in column 16,384",
    async measure(bench) {
      const header = ["id", "description", ...Array(LAST_SPREADSHEET_COLUMN - 3).fill(""), "stray"];
      const run = await extract(bench, { rows: 5000, header });
      return {
        run,
        note: described(run),
        verdicts: [under(300, run.megabytes, count, "MB"), atMost(10, run.cpuSeconds, count, "s of CPU")],
      };
    },
  },
};
