/** What CDF does here is not known, so the local project can do it either way. The first choice is the default. */
export const QUIRK_CHOICES = {
  /** The status of a version conflict. */
  conflictStatus: [409, 400],
  /** The status of a change to an immutable property. */
  immutableStatus: [400, 409],
  /** How `skipOnVersionConflict` reports a stale item. */
  skippedItems: ["absent", "unmodified"],
  /** Whether a write with an old `existingVersion` fails on a deleted node, or brings it back. */
  existingVersionPreventsRevival: [true, false],
  /** Whether a write through a view gives the node data in all the view's containers, or only in those it names. */
  viewWriteFills: ["allContainers", "namedContainers"],
  /** Whether `exists` matches `""` and `[]`. */
  existsMatchesEmpty: [true, false],
  /** ISO strings as bounds on `createdTime` and `lastUpdatedTime`. */
  isoRangeBounds: ["refused", "accepted"],
  /** `range` on `space` and `externalId`. */
  rangeOnIds: ["accepted", "refused"],
  /** What `properties` holds for a selected view in which the node has no value. */
  emptyView: ["missingKey", "emptyObject"],
  /** The order of unsorted nodes and of RAW rows. `scrambled` uses no index. */
  defaultOrder: ["insertion", "scrambled"],
  /** A sync cursor that comes back with another filter. */
  syncCursorWithChangedFilter: ["refused", "continues"],
  /** `%2F` in the key of a RAW row that is read by key. */
  encodedSlashInRawKey: ["decoded", "notFound", "refused"],
  /** Whether RAW pages come shorter than `limit`, some of them empty, while more rows follow. */
  shortRawPages: [false, true],
  /** The status of creating a RAW database or table that exists. */
  alreadyCreatedStatus: [400, 409],
  /** Whether a 429 carries `Retry-After`. */
  sendsRetryAfter: [false, true],
  /** Whether a node's times are whole milliseconds, or are kept finer and shown rounded down or up. */
  nodeTimes: ["whole", "roundedDown", "roundedUp"],
  /** A `twoPhase` sync that filters on a property without a cursorable index. */
  unindexedBackfill: ["accepted", "refused"],
  /** A list, query or sync that names no space. In a large project it can time out. */
  readWithoutSpace: ["answers", "timesOut"],
  /** The message of a 404 from RAW. */
  rawNotFoundMessage: ["named", "empty"],
  /** What `token/inspect` answers without LIST on projects and groups. */
  inspectWithoutList: [403, 401, "empty"],
  /** Whether `/units`, for which no capability is listed, is open to every group. */
  unitsAccess: ["open", "refused"],
  /** An id that `/units/byids` is given twice. */
  repeatedUnitIds: ["refused", "accepted"],
  /** Whether a write may give an edge other ends. */
  edgesCanMove: [true, false],
  /** How long after an upload a file's text is indexed. Until then its earlier text is served. */
  indexingDelayMs: [0, 90_000],
  /** How the list of documents shows a file that has never been indexed. */
  unindexedDocument: ["absent", "listed"],
  /** Whether an indexed document has `lastIndexedTime`, which the API makes optional. */
  showsIndexedTime: [true, false],
  /** The content of a file that is missing, not indexed or without text. */
  missingContent: [400, 404, "empty"],
  /** Whether a file's text gains a final line break. */
  contentEndsInNewline: [true, false],
  /** Whether the documents of file nodes need filesAcl, or only access to the nodes. */
  documentsNeedFilesAcl: [true, false],
} as const;

export type Quirks = { [Name in keyof typeof QUIRK_CHOICES]: (typeof QUIRK_CHOICES)[Name][number] };

export function withDefaults(chosen: Partial<Quirks> = {}): Quirks {
  const entries = Object.entries(QUIRK_CHOICES).map(([name, [usual]]) => [name, chosen[name as keyof Quirks] ?? usual]);
  return Object.fromEntries(entries);
}

/** By how much the times that filters see differ from those that replies show. */
export function hiddenFractionMs({ nodeTimes }: Quirks): number {
  return { whole: 0, roundedDown: 0.4, roundedUp: -0.4 }[nodeTimes];
}

/** SQL for a row's place in the default order. The multiplier is odd, so no two ids share a place. */
export function defaultOrderSql(quirks: Quirks, id: string): string {
  return quirks.defaultOrder === "scrambled" ? `(${id} * 2654435761 % 4294967296)` : id;
}
