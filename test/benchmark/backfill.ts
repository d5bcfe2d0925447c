import { deepStrictEqual } from "node:assert";
import { isoTime } from "../../src/base/clock.js";
import { Database } from "../../src/cdf/emulator/database.js";
import { findNode, saveNode } from "../../src/cdf/emulator/instances/store.js";
import { snapshotOf } from "../../src/extract/plan/snapshot.js";
import { contextOf } from "../../src/pipeline/run/context.js";
import { viewStore } from "../../src/pipeline/run/store.js";
import { Digests } from "../../src/pipeline/select/digest.js";
import { METADATA_KEY, withPosition } from "../../src/pipeline/state/metadata.js";
import { rowKey } from "../../src/pipeline/state/tables.js";
import { Call } from "../../src/run/call.js";
import { loadConfig, loadPipeline } from "../../src/run/pipeline.js";
import { SPACE } from "../support/data-model.js";
import { PAGE_GAP_MS } from "./history.js";
import { answerFor, PAGE, workOrder } from "./plant.js";

/** About the model's limit at ten records a prompt. */
const COMMIT = { records: 100, gapMs: 312 };
const TIMES = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/**
 * Continues a backfill whose first page the extractor has done, at a tenth of the cost: the other nodes get copies
 * of its first row, with their own values and the extractor's own hashes, written straight to the file.
 */
export class Backfill {
  static async after(history) {
    const call = new Call({}, history.options);
    const pipeline = await history.clock.run(loadConfig(call).then((config) => loadPipeline(call, config)));
    const store = await history.clock.run(viewStore(call, pipeline));
    call.budget.dispose();
    return new Backfill(history, pipeline.plan, new Digests(contextOf(call, pipeline, store)));
  }

  constructor(history, plan, digests) {
    Object.assign(this, { clock: history.clock, plan, digests, database: Database.open(history.path) });
    this.first = findNode(this.database, { space: SPACE, externalId: "wo-0" });
    this.table = this.database.number("SELECT table_id FROM raw_rows WHERE key = ?", [METADATA_KEY]);
    const row = this.read(rowKey(this.first));
    this.digestPrefix = JSON.parse(row).digest.split(".")[0];
    const particulars = this.particularsOf(this.first);
    this.parts = row.split(new RegExp(`(${[...particulars, TIMES.source].join("|")})`));
    this.slots = this.parts.map((part) => particulars.indexOf(part));
    this.checkCopies();
  }

  /** Nodes as the source system wrote them. */
  load(from, to) {
    this.each(from, to, (index) => saveNode(this.database, this.loaded(index)));
  }

  /** Nodes and rows as the extractor leaves them, and its cursor behind them. */
  extract(from, to) {
    this.each(from, to, (index) => {
      if (index % COMMIT.records === 0) this.clock.advance(COMMIT.gapMs);
      const node = this.extracted(index);
      saveNode(this.database, node);
      this.write(rowKey(node), this.rowOf(node));
    });
    this.setProgress(this.loaded(to).createdTime, { total_processed: to, row_estimate: to });
  }

  passOwnWrites() {
    this.setProgress(this.clock.now(), {});
  }

  loaded(index) {
    const { externalId, values } = workOrder(index);
    const createdTime = this.first.createdTime + Math.floor(index / PAGE) * PAGE_GAP_MS;
    const data = { [`${SPACE}:WorkOrder`]: values };
    return { space: SPACE, externalId, version: 1, createdTime, lastUpdatedTime: createdTime, data };
  }

  extracted(index) {
    const node = this.loaded(index);
    const [values] = Object.values(node.data);
    const { component, discipline } = answerFor(values.description);
    Object.assign(values, { component, discipline });
    return Object.assign(node, { version: 2, lastUpdatedTime: this.clock.now() });
  }

  /** What sets a node's row apart from any other. */
  particularsOf(node) {
    const [values] = Object.values(node.data);
    const snapshot = snapshotOf(this.plan, { ...node, properties: { [SPACE]: { "WorkOrder/v1": values } } });
    const digest = this.digests.of(rowKey(node), snapshot).toString(36);
    const texts = [node.externalId, snapshot.textHash, values.component, values.discipline];
    return [...texts, String(node.createdTime), `${this.digestPrefix}.${digest}`];
  }

  rowOf(node) {
    const particulars = this.particularsOf(node);
    const time = isoTime(node.lastUpdatedTime);
    return this.parts.map((part, at) => (at % 2 === 0 ? part : (particulars[this.slots[at]] ?? time))).join("");
  }

  checkCopies() {
    const timeless = (row) => row.replace(TIMES, "");
    for (let index = 0; index < PAGE; index++) {
      const copy = this.extracted(index);
      const { data, version } = findNode(this.database, copy);
      deepStrictEqual([copy.data, copy.version], [data, version]);
      deepStrictEqual(timeless(this.rowOf(copy)), timeless(this.read(rowKey(copy))));
    }
  }

  setProgress(timeMs, totals) {
    const metadata = withPosition(JSON.parse(this.read(METADATA_KEY)), { timeMs });
    this.write(METADATA_KEY, JSON.stringify({ ...metadata, ...totals }));
  }

  each(from, to, visit) {
    for (let start = from; start < to; start += 10 * PAGE) {
      this.database.transaction("write", () => {
        for (let index = start; index < Math.min(to, start + 10 * PAGE); index++) visit(index);
      });
    }
  }

  read(key) {
    return this.database.get("SELECT columns FROM raw_rows WHERE table_id = ? AND key = ?", [this.table, key])[0];
  }

  write(key, columns) {
    const sql = `INSERT INTO raw_rows (table_id, key, updated, columns) VALUES (?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET columns = excluded.columns`;
    this.database.run(sql, [this.table, key, this.clock.now(), columns]);
  }
}
