import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import { writeXlsx } from "hucre";
import { launchChromium } from "../support/launch-chromium.js";
import { writeOrders } from "./orders.js";
import { gauged } from "./stage.js";
import { count, holds, under } from "./targets.js";

const DECISIONS = 200;
const READING_MS = 200;
const tenths = (number) => number.toFixed(1);

/** Runs `open` until `use` is done with its Review tab. The browser is running before the command starts. */
async function reviewing(bench, cwd, file, use) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(0);
    const startMs = Date.now();
    const visit = async (url) => {
      await page.goto(`${url}#review`);
      await page.locator(".record").waitFor();
      return use(page, (Date.now() - startMs) / 1000);
    };
    let verdicts;
    const onStart = (child) =>
      child.stdout.once("data", (chunk) => {
        verdicts = visit(JSON.parse(chunk).url).finally(() => child.kill("SIGINT"));
      });
    await gauged(bench.node, [resolve(bench.cli), "open", file, "--json"], {}, { cwd, onStart });
    return { verdicts: await verdicts };
  } finally {
    await browser.close();
  }
}

/** Runs in the page. It times each key to the frame after it. */
function timeKeys() {
  const textOf = (selector) => document.querySelector(selector)?.textContent;
  window.keyTimes = [];
  const time = ({ timeStamp }) => {
    const [before, isTraining] = [textOf(".record"), textOf(".activity .busy") !== undefined];
    const note = () =>
      window.keyTimes.push({ ms: performance.now() - timeStamp, isTraining, hasMoved: textOf(".record") !== before });
    requestAnimationFrame(() => setTimeout(note));
  };
  addEventListener("keydown", time, { capture: true });
}

export const OPEN_CASES = {
  open: {
    title: "open: from the command to the first text, on the 5,482 excavator orders as a workbook with no config",
    whyNot: (bench) => !bench.excavator && "give the path of excavator_work_orders.csv with --excavator",
    async measure(bench) {
      const folder = mkdtempSync(join(bench.folder, "open-"));
      const rows = parse(readFileSync(bench.excavator), { bom: true, cast: true });
      writeFileSync(join(folder, "orders.xlsx"), await writeXlsx({ sheets: [{ name: "Orders", rows }] }));
      return reviewing(bench, folder, "orders.xlsx", (_, seconds) => [under(10, seconds, tenths, "s")]);
    },
  },
  "open-large": {
    title: `open: ${DECISIONS} decisions on 100,000 rows, while they retrain`,
    async measure(bench) {
      const folder = mkdtempSync(join(bench.folder, "open-"));
      writeOrders(folder, 100_000 * bench.scale, 1);
      return reviewing(bench, folder, "orders.csv", async (page, seconds) => {
        await page.evaluate(timeKeys);
        for (let decided = 0; decided < DECISIONS; decided++) {
          await page.keyboard.press("Enter");
          await sleep(READING_MS);
        }
        await page.getByText(`${DECISIONS} decided`).waitFor();
        const keys = await page.evaluate("keyTimes");
        const times = keys.flatMap(({ ms, isTraining }) => (isTraining ? ms : [])).sort((a, b) => a - b);
        const median = count(times[times.length >> 1]);
        console.log(`  ${tenths(seconds)} s to the first text; ${median} ms at the median of ${times.length} keys`);
        return [
          holds(
            keys.every(({ hasMoved }) => hasMoved),
            "each key's frame shows the next text",
          ),
          under(100, times.at(-1), count, "ms for the slowest, during retraining"),
        ];
      });
    },
  },
};
