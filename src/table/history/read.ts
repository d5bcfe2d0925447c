import { chunks } from "../../base/data.js";
import type { OpenTable } from "../formats/table.js";
import { hasPeoplesWork, type OutputSnapshot, type OutputSnapshots } from "../store/snapshots.js";
import { HistoryBuilder, type InputOfHistory } from "./builder.js";
import { Comparison } from "./comparison.js";
import { type History, NO_HISTORY } from "./history.js";
import { RowMatcher } from "./matcher.js";

/** The rows of this many texts are in memory at once. */
const TEXTS_A_ROUND = 100_000;

/** The output on the disk. */
export interface SavedOutput {
  /** Undefined if it is gone. */
  fileHash?: string;
  /** It is the input too, or was when the run began. */
  isInput: boolean;
  /** Called only if it has changed since it was written. Undefined if it cannot be read. */
  open(): Promise<OpenTable | undefined>;
}

export interface FoundHistory {
  history: History;
  /** The snapshot that the file was written or saved from. */
  match?: OutputSnapshot;
  /** Present if it has been saved since. */
  comparison?: Comparison;
}

/** Joins what the last snapshot holds with the edits made since, and maps it to the input's rows. */
export async function readHistory(
  input: InputOfHistory,
  snapshots: OutputSnapshots,
  output: SavedOutput,
): Promise<FoundHistory> {
  const all = snapshots.list();
  const matcherOf = (snapshot: OutputSnapshot, table: OpenTable): RowMatcher =>
    new RowMatcher(snapshot, () => snapshots.rows(snapshot), table);
  const unchanged = all.find(({ fileHash }) => fileHash !== undefined && fileHash === output.fileHash);
  const saved = unchanged || !output.fileHash || all.length === 0 ? undefined : await output.open();
  const [comparison] = all
    .flatMap((snapshot) => (saved ? matcherOf(snapshot, saved) : []))
    .filter(({ hasTexts }) => hasTexts)
    .map((matcher) => new Comparison(matcher, input.conventions))
    .sort((a, b) => a.touched.size - b.touched.size);
  const match = unchanged ?? comparison?.matcher.snapshot;
  const snapshot = match ?? all[0];
  if (!snapshot) return { history: NO_HISTORY };

  const matcher = comparison && saved === input.table ? comparison.matcher : matcherOf(snapshot, input.table);
  const isOutput = output.isInput && match !== undefined;
  const builder = (): HistoryBuilder => new HistoryBuilder(input, matcher, isOutput, comparison?.addedColumns);
  const history = (isOutput && unchanged && inOrder(builder(), matcher)) || byText(builder(), matcher, comparison);
  if (!output.isInput || !comparison?.isFreshExport) return { history, match, comparison };
  return { history: byText(new HistoryBuilder(input, matcher, false), matcher), match, comparison };
}

/** The quick way, for a table that is the output as it was written. Undefined if a row is not where it was. */
function inOrder(builder: HistoryBuilder, matcher: RowMatcher): History | undefined {
  const rows = (function* () {
    for (const batch of matcher.table.batches()) yield* batch;
  })();
  for (const batch of matcher.writtenRows()) {
    for (const written of batch) {
      const row = written.isAway ? undefined : rows.next().value || undefined;
      if (!written.isAway && (!row || matcher.isTextChanged(written, row))) return undefined;
      builder.add(builder.withCorrections(written), row, false);
    }
  }
  return builder.history();
}

function byText(builder: HistoryBuilder, matcher: RowMatcher, comparison?: Comparison): History {
  const { snapshot, writtenRows, table } = matcher;
  const keys = new Set(comparison?.touched);
  for (const rows of snapshot.editedRows > 0 || builder.isOutput ? writtenRows() : []) {
    for (const row of rows) {
      if (hasPeoplesWork(row) || (builder.isOutput && row.own)) keys.add(matcher.writtenKeyOf(row));
    }
  }
  for (const round of chunks([...keys], TEXTS_A_ROUND).map((part) => new Set(part))) {
    const written = grouped(writtenRows(), (row) => matcher.writtenKeyOf(row), round);
    const given = grouped(matcher.hasTexts ? table.batches() : [], (row) => matcher.keyOf(row), round);
    const other = comparison?.matcher === matcher ? undefined : comparison?.matcher;
    const saved = other ? grouped(other.table.batches(), (row) => other.keyOf(row), round) : given;
    for (const key of round) {
      const rows = (written.get(key) ?? []).map((row) => builder.withCorrections(row));
      const inFile = rows.filter(({ isAway }) => !isAway);
      if (comparison?.touched.has(key)) comparison.compare(inFile, saved.get(key) ?? []);
      const pairs = matcher.pair(rows, given.get(key) ?? [], builder.isOutput);
      for (const row of rows) {
        const now = pairs.get(row);
        builder.add(row, now, now !== undefined && matcher.isTextChanged(row, now));
      }
    }
  }
  return builder.history();
}

function grouped<T>(batches: Iterable<T[]>, keyOf: (row: T) => string, keys: Set<string>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const rows of batches) {
    for (const row of rows) {
      const key = keyOf(row);
      if (keys.has(key) && !groups.get(key)?.push(row)) groups.set(key, [row]);
    }
  }
  return groups;
}
