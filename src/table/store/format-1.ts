import type { Json } from "../../base/json.js";
import { keyOf } from "../../extract/plan/snapshot.js";
import type { Evidence, Fault } from "../../extract/values/types.js";
import type { TextState } from "../records.js";
import { ForeignFileError, type LockedDatabase } from "./sqlite.js";

/* Format 1 was a whole local project, with a node for each text. These are the parts of it that are still of use. */

export const FORMAT_1_APPLICATION_ID = 0x4344464c;
export const DROP_FORMAT_1 = "DROP TABLE resources; DROP TABLE counters; DROP TABLE nodes; DROP TABLE raw_rows";

interface Metadata {
  generation?: string;
  config_version?: string | null;
  definition_signatures?: Record<string, string>;
  month_usage?: { month: string; model_calls: number; tokens: number } | null;
}

interface Entry {
  status: string;
  last_value: Json;
  text_hash: string;
  generation: string;
  definition: string;
  model: string;
  evidence?: Evidence[];
  rejection?: string;
}

interface FailureRow {
  source_text_hash: string;
  generation: string;
  properties: Record<string, Fault>;
  attempts: number;
  revived_after?: number;
}

const ROWS_A_READ = 1000;
const TABLE_ID = "SELECT value ->> 'id' FROM resources WHERE kind = 'rawTables:ai_extractor_state' AND key = ?";

/** Someone's own local project may happen to have the name of an answers file. */
export function refuseOtherProject(database: LockedDatabase): void {
  if (!database.value("SELECT count(*) FROM resources WHERE kind = 'spaces' AND key != 'csv'")) return;
  throw new ForeignFileError(
    `${database.location.name} is a local project, not a file of answers. Give another --out.`,
  );
}

export function format1Metadata(database: LockedDatabase): Metadata {
  const sql = `SELECT columns FROM raw_rows WHERE table_id = (${TABLE_ID}) AND key = '_metadata'`;
  return database.json<Metadata>(sql, "extraction_state") ?? {};
}

/** Each yields a part of what is known about some texts. Answers from before a reset are left behind. */
export function* format1States(database: LockedDatabase, { generation }: Metadata): Generator<[string, TextState][]> {
  for (const rows of rowsOf<{ properties?: Record<string, Entry> }>(database, "extraction_state")) {
    yield rows
      .flatMap(({ properties = {} }) => Object.entries(properties))
      .filter(([, entry]) => entry.generation === generation && entry.status !== "unasked")
      .map(([name, { text_hash, last_value, model, definition, evidence, rejection }]) => [
        keyOf(text_hash),
        { answers: { [name]: { value: last_value, by: model, definition, evidence, rejection } } },
      ]);
  }
  for (const rows of rowsOf<FailureRow>(database, "extraction_state_failures")) {
    yield rows
      .filter((row) => row.generation === generation)
      .map(({ source_text_hash, properties, attempts, revived_after = 0 }) => [
        keyOf(source_text_hash),
        { answers: {}, failure: { faults: properties, attempts: attempts + revived_after } },
      ]);
  }
}

function* rowsOf<Row>(database: LockedDatabase, table: string): Generator<Row[]> {
  const sql = `SELECT json_group_array(json_array(id, json(columns))) FROM (
    SELECT id, columns FROM raw_rows WHERE table_id = (${TABLE_ID}) AND id > ? ORDER BY id LIMIT ${ROWS_A_READ})`;
  for (let lastId: number | undefined = 0; lastId !== undefined; ) {
    const page: [number, Row][] = database.json(sql, table, lastId) ?? [];
    yield page.map(([, row]) => row);
    lastId = page.at(-1)?.[0];
  }
}
