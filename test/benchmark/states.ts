import { closeSync, copyFileSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { signatureOf } from "../../src/base/data.js";
import { FORMAT_VERSION } from "../../src/pipeline/state/metadata.js";
import { parkFailures } from "../support/parked.js";
import { Backfill } from "./backfill.js";
import { History } from "./history.js";
import { asset, definePlant, PAGE } from "./plant.js";

const DAY_MS = 86_400_000;

/** Each starts on a day of its own in the past, after the state that it is made from. */
const RECIPES = {
  small: {
    daysAgo: 9,
    make: (history, scale) => {
      history.begin(10_000 * scale);
      return history.catchUp();
    },
  },
  parked: {
    daysAgo: 6,
    from: "small",
    make: (history, scale) => {
      parkFailures(history.project, 50_000 * scale);
      return history.catchUp();
    },
  },
  half: {
    daysAgo: 9,
    make: async (history, scale) => {
      history.begin(PAGE);
      await history.call();
      const backfill = await Backfill.after(history);
      backfill.extract(PAGE, 500_000 * scale);
      backfill.load(500_000 * scale, 1_000_000 * scale);
    },
  },
  whole: {
    daysAgo: 6,
    from: "half",
    make: async (history, scale) => {
      const backfill = await Backfill.after(history);
      backfill.extract(500_000 * scale, 1_000_000 * scale);
      backfill.passOwnWrites();
      await history.catchUp();
    },
  },
  touched: {
    daysAgo: 3,
    from: "whole",
    make: (history, scale) =>
      history.load(400_000 * scale, (index) => ({
        externalId: `wo-${Math.floor(index * 2.5)}`,
        values: { status: "closed" },
      })),
  },
  assets: {
    daysAgo: 9,
    make: (history, scale) => {
      definePlant(history.project);
      history.load(500_000 * scale, asset, "Asset");
    },
  },
};

/** Local projects that take minutes to make, kept from run to run. */
export class States {
  static async open(scratch, scale) {
    const folder = join(scratch, `states-${FORMAT_VERSION}-${await signatureOfRows()}-x${scale}`);
    mkdirSync(folder, { recursive: true });
    return new States(folder, scale);
  }

  constructor(folder, scale) {
    this.folder = folder;
    this.scale = scale;
  }

  async prepare(name) {
    const path = join(this.folder, `${name}.db`);
    if (existsSync(path)) return path;
    const { daysAgo, from, make } = RECIPES[name];
    const unfinished = `${path}.unfinished`;
    removeProject(unfinished);
    if (from) await this.copy(from, unfinished);
    console.error(`Preparing ${path}, once.`);
    const history = new History(unfinished, Date.now() - daysAgo * DAY_MS);
    await make(history, this.scale);
    history.close();
    renameSync(unfinished, path);
    removeProject(unfinished);
    return path;
  }

  /** The copy is flushed, so that writing it to disk does not fall into a measured call. */
  async copy(name, destination) {
    copyFileSync(await this.prepare(name), destination);
    const file = openSync(destination, "r+");
    fsyncSync(file);
    closeSync(file);
  }
}

export function removeProject(path) {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
}

/** Changes when the extractor would no longer recognise a kept state's rows as settled. */
async function signatureOfRows() {
  const history = new History(":memory:", Date.parse("2026-01-01"));
  history.begin(1);
  await history.catchUp();
  const { items } = history.project.api("GET", "/raw/dbs/ai_extractor_state/tables/extraction_state/rows");
  history.close();
  return signatureOf(
    items.map(({ columns }) => [columns.digest?.split(".")[1], columns.scope_signature, columns.definition_signatures]),
  ).slice(0, 8);
}
