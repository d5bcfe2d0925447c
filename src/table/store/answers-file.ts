import { chunks, lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { NamedFile } from "../../base/files/replace.js";
import type { Review } from "../../extract/merge/review.js";
import type { Spent } from "../../models/limits/spending.js";
import type { LearningSummary } from "../../run/types.js";
import { decisionsFor, populationOf } from "../population.js";
import { type AnswerStore, KEYS_A_READ, type TextState } from "../records.js";
import type { RowCounts } from "../row-counts.js";
import {
  DROP_FORMAT_1,
  FORMAT_1_APPLICATION_ID,
  format1Metadata,
  format1States,
  refuseOtherProject,
} from "./format-1.js";
import { FileReviews, newsIn } from "./reviews.js";
import { HASHED_TEXTS_FORMAT, OutputSnapshots } from "./snapshots.js";
import { ForeignFileError, LockedDatabase } from "./sqlite.js";
import { type Origin, type PackedState, StatePacker } from "./state-packer.js";
import { FileTraining } from "./training.js";

/** "AIPX", in the header field where SQLite files name their application. */
const APPLICATION_ID = 0x41495058;
const FORMAT_VERSION = HASHED_TEXTS_FORMAT;
const SCHEMA = `
  CREATE TABLE notes (id INTEGER PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE texts (key TEXT PRIMARY KEY, state TEXT NOT NULL);
  CREATE TABLE editions (id INTEGER PRIMARY KEY, about TEXT NOT NULL);
  CREATE TABLE written_rows (id INTEGER PRIMARY KEY, edition INTEGER NOT NULL, rows TEXT NOT NULL);
  CREATE INDEX written_rows_by_edition ON written_rows (edition);
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};
`;

/** What a run leaves for the next, beside the answers. */
export interface Notes {
  configVersion?: string;
  /** By property, as they were in the last run. */
  definitions?: Record<string, string>;
  spent?: Spent & { month: string };
  /** What previews have paid for since the last run, by the key of the text. */
  previewed?: Record<string, TextState["answers"]>;
  /** The output is from format 1, which kept no record of what it wrote. */
  isOutputUnrecorded?: boolean;
  /** The keys are of texts in which a workbook's numbers have their formats. */
  hasFormattedTexts?: boolean;
  /** The texts that the last run had to answer, as `populationOf` gives them. */
  population?: string;
  /** Those of the runs before, for audit sheets that are still out. */
  earlierPopulations?: string[];
  /** The config's decisions, and the files of the last run's --learn-from. The names start from this file's folder. */
  decisionsFile?: string;
  learnFrom?: string[];
  /** Absent from the start of a run, until one leaves nothing to do. */
  finished?: FinishedRun;
}

export interface FinishedRun {
  /** As `basisOf` gave it when the run began. */
  basis: string;
  outputHash?: string;
  texts: number;
  learning?: LearningSummary[];
  /** Those of the training. */
  warnings: string[];
  written: RowCounts;
}

type FormerDefinitions = Record<string, string[] | undefined>;
type StoredNotes = Notes & { formerDefinitions?: FormerDefinitions };

/** The file beside an output: the answers by text, and what was last written. Whoever has it open has the output too. */
export class AnswersFile implements AnswerStore {
  readonly snapshots: OutputSnapshots;
  readonly reviews: FileReviews;
  readonly training: FileTraining;
  /** Stored with the next write. */
  notes: Notes = {};
  private packer = new StatePacker();

  private constructor(private readonly database: LockedDatabase) {
    this.snapshots = new OutputSnapshots(database);
    this.reviews = new FileReviews(database, this.snapshots);
    this.training = new FileTraining(database);
  }

  /** `wait` is called while another process has the file, and gives up by throwing. */
  static async open(location: NamedFile, mode: number, wait: () => Promise<void>): Promise<AnswersFile> {
    let database = await LockedDatabase.tryOpen(location, mode);
    while (!database) {
      await wait();
      database = await LockedDatabase.tryOpen(location, mode);
    }
    try {
      const file = new AnswersFile(database);
      file.load();
      return file;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  /** The decisions in a file of format 2, which is left as it is. Any other file, and one in use, gives none. */
  static async releasedDecisions(location: NamedFile): Promise<Review[]> {
    let database: LockedDatabase | undefined;
    try {
      database = await LockedDatabase.tryOpen(location, 0o666);
      if (!database || formatOf(database) !== 2) return [];
      const file = new AnswersFile(database);
      return file.reviews.all().length > 0 ? withPopulation(file.reviews.all(), populationOf(file.keys())) : [];
    } catch (error) {
      if (error instanceof ExtractorError) return [];
      throw error;
    } finally {
      database?.close();
    }
  }

  /** All of them, with only this export's audits as audits. */
  decisions(): Review[] {
    return decisionsFor(this.notes.population, this.reviews.all());
  }

  read(keys: string[]): Map<string, TextState> {
    // Joined as text, since json() would parse each state only to print it again.
    const sql = `SELECT '[' || group_concat('[' || json_quote(t.key) || ',' || state || ']') || ']'
      FROM json_each(?) k JOIN texts t ON t.key = k.value`;
    const rows = this.database.json<[string, PackedState][]>(sql, JSON.stringify(keys)) ?? [];
    const states = new Map(rows.map(([key, packed]) => [key, this.packer.unpack(packed)]));
    const decided = this.reviews.standing();
    for (const key of decided.size > 0 ? keys.filter((each) => decided.has(each)) : []) {
      states.set(key, { answers: {}, ...states.get(key), decisions: decided.get(key) });
    }
    return states;
  }

  write(states: Map<string, TextState> = new Map()): void {
    this.database.transaction(() => this.put(states));
  }

  /** Migrates the answers and decisions under a property's `former` signatures to the one in `notes.definitions`. */
  migrateDefinitions(former: FormerDefinitions): void {
    const migrated = (name: string, definition: string): string => this.definitionFor(name, definition, former);
    const { origins } = this.packer;
    if (origins.every(([name, definition]) => migrated(name, definition) === definition)) return;
    this.reviews.put(this.reviews.all().map((review) => this.migrated(review, former)));
    this.packer = new StatePacker(origins.map(([name, definition, by]) => [name, migrated(name, definition), by]));
    this.write();
  }

  migrated(review: Review, former: FormerDefinitions): Review {
    const definition = this.definitionFor(review.property, review.answer.definition, former);
    return { ...review, answer: { ...review.answer, definition } };
  }

  forgetAnswers(): void {
    this.database.transaction(() => {
      this.database.run("DELETE FROM texts");
      this.put(new Map());
    });
  }

  get isEmpty(): boolean {
    return !this.database.value("SELECT 1 FROM texts LIMIT 1");
  }

  /** The keys of all texts that have an answer or a failure. */
  *keys(): Generator<string> {
    const sql = `SELECT json_group_array(key) FROM (SELECT key FROM texts WHERE key > ? ORDER BY key LIMIT ${KEYS_A_READ})`;
    for (let last: string | undefined = ""; last !== undefined; ) {
      const keys: string[] = this.database.json(sql, last) ?? [];
      yield* keys;
      last = keys.at(-1);
    }
  }

  /** Takes over the decisions in the file of an earlier output, and its paid answers unless they are to be asked anew. */
  adopt(earlier: AnswersFile, configVersion: string | undefined): void {
    this.reviews.put(newsIn(earlier.reviews.all(), this.reviews.all()));
    this.training.adoptChecks(earlier.training);
    if ((configVersion ?? earlier.notes.configVersion) !== (earlier.notes.configVersion ?? configVersion)) return;
    const present = new Set(this.keys());
    const missing = [...earlier.keys()].filter((key) => !present.has(key));
    for (const keys of chunks(missing, KEYS_A_READ)) this.write(earlier.read(keys));
  }

  /** Rewrites the file, so that no deleted content is left in its free pages. */
  compact(): void {
    // The copy gets a cache of the same size, and needs none.
    this.database.run("PRAGMA cache_size = -2000; VACUUM");
  }

  close(): void {
    this.database.close();
  }

  private definitionFor(name: string, definition: string, former: FormerDefinitions): string {
    return (lookUp(former, name)?.includes(definition) && lookUp(this.notes.definitions, name)) || definition;
  }

  /** One transaction takes over an old file, so a kill leaves it as it was. */
  private load(): void {
    const { database } = this;
    const format = formatOf(database);
    database.startWriting();
    if (format === undefined || format === 1) {
      database.transaction(() => {
        database.run(SCHEMA);
        if (format === 1) this.takeOver();
      });
    }
    const stored = database.json<{ notes: StoredNotes; origins: Origin[] }>("SELECT value FROM notes");
    const { formerDefinitions = {}, ...notes } = stored?.notes ?? {};
    this.notes = notes;
    this.packer = new StatePacker(stored?.origins);
    this.migrateDefinitions(formerDefinitions);
    if (this.notes.population !== undefined) return;
    // Up to format 2, a file's audits were all drawn from its own answers.
    this.notes.population = populationOf(this.keys());
    const unmarked = this.reviews.all().filter(({ audit, population }) => audit && !population);
    this.reviews.put(withPopulation(unmarked, this.notes.population));
  }

  private takeOver(): void {
    const metadata = format1Metadata(this.database);
    const { config_version, definition_signatures, month_usage: usage } = metadata;
    this.notes = {
      configVersion: config_version ?? undefined,
      definitions: definition_signatures,
      spent: usage ? { month: usage.month, modelCalls: usage.model_calls, tokens: usage.tokens } : undefined,
      isOutputUnrecorded: true,
    };
    for (const parts of format1States(this.database, metadata)) {
      const states = this.read([...new Set(parts.map(([key]) => key))]);
      for (const [key, part] of parts) {
        const known = states.get(key);
        // Texts that differ only in what is masked had a node each. The answer to the present definition wins.
        const answers = Object.entries({ ...part.answers }).filter(
          ([name]) => !known?.answers[name] || known.answers[name].definition !== definition_signatures?.[name],
        );
        states.set(key, { ...known, ...part, answers: { ...known?.answers, ...Object.fromEntries(answers) } });
      }
      this.put(states);
    }
    this.database.run(DROP_FORMAT_1);
  }

  private put(states: Map<string, TextState>): void {
    this.database.put(
      "texts (key, state)",
      [...states].map(([key, state]) => [key, this.packer.pack(state)]),
    );
    const [{ notes }, { origins }] = [this, this.packer];
    this.database.run("INSERT OR REPLACE INTO notes VALUES (1, ?)", JSON.stringify({ notes, origins }));
  }
}

const withPopulation = (reviews: Review[], population: string): Review[] =>
  reviews.map((review) => (review.audit ? { population, ...review } : review));

/** Undefined for a blank file. Any file that is not ours is refused. */
function formatOf(database: LockedDatabase): number | undefined {
  const { name } = database.location;
  if (!database.value("SELECT count(*) FROM sqlite_schema")) return undefined;
  const application = database.value<number>("PRAGMA application_id");
  const version = database.value<number>("PRAGMA user_version") ?? 0;
  if (application === FORMAT_1_APPLICATION_ID) {
    refuseOtherProject(database);
    return 1;
  }
  if (application !== APPLICATION_ID) {
    throw new ForeignFileError(
      `${name} is another program's SQLite database, not a file of answers. Give another --out.`,
    );
  }
  if (version <= FORMAT_VERSION) return version;
  const cause = `${name} has format version ${version}, and this release reads up to ${FORMAT_VERSION}.`;
  throw new ExtractorError(`${cause} Upgrade, or give another --out.`);
}
