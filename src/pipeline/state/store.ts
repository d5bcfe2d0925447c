import type { Failures } from "./failure-table.js";
import type { Metadata } from "./metadata.js";
import type { MetadataStore } from "./metadata-store.js";
import type { Reviews } from "./reviews.js";
import type { InstanceRows } from "./rows.js";
import type { StateTables } from "./tables.js";

/** A pipeline's state, as a run starts from it. */
export interface Store {
  tables: StateTables;
  metadataStore: MetadataStore;
  metadata: Metadata;
  rows: InstanceRows;
  failures: Failures;
  reviews: Reviews;
}
