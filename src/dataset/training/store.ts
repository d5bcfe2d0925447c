import type { Json } from "../../base/json.js";

/** The model's answer to a coded text, which is known by its hash. `answer` is absent where the model failed. */
export type StoredCheck = { text: string; answer?: { value: Json; hasEvidence: boolean } };

/** `learned` is the trained model, and `labels` a reading of the labels that a run left unfinished. */
export type Blobs = { learned?: Uint8Array | null; labels?: Uint8Array | null };

/** Keeps training's results from run to run. None of them holds a record's text. */
export interface TrainingStore {
  /** What `save` stored last. */
  state(): Promise<unknown>;
  /** Undefined where it is missing or damaged. */
  blob(name: keyof Blobs): Promise<Uint8Array | undefined>;
  /** A blob that is left out stays, and null deletes one. */
  save(state: object, blobs?: Blobs): Promise<void>;
  /** Checks are paid for, so they are kept for each definition of a property. */
  checks(definition: string): Promise<StoredCheck[]>;
  saveChecks(definition: string, checks: StoredCheck[]): Promise<void>;
  clear(): Promise<void>;
}

export interface JsonByKey {
  get<T>(key: string): T | undefined;
  put(key: string, value: unknown): void;
  clear(): void;
}

/** A model of an older format is under `lesson` too, so training overwrites it and the texts in it. */
const BLOB_KEYS = { learned: "lesson", labels: "labels" };

export function trainingStoreOver(table: JsonByKey): TrainingStore {
  return {
    async state() {
      const calibrations = table.get("calibrations");
      return table.get("state") ?? (calibrations && { measured: { signature: "", calibrations } });
    },
    async blob(name) {
      const base64 = table.get<Record<string, string> | null>(BLOB_KEYS[name])?.[name];
      return base64 === undefined ? undefined : Buffer.from(base64, "base64");
    },
    async save(state, blobs = {}) {
      for (const [name, bytes] of Object.entries(blobs)) {
        table.put(BLOB_KEYS[name as keyof Blobs], bytes && { [name]: Buffer.from(bytes).toString("base64") });
      }
      table.put("state", state);
    },
    checks: async (definition) => table.get(`checks.${definition}`) ?? [],
    saveChecks: async (definition, checks) => table.put(`checks.${definition}`, checks),
    clear: async () => table.clear(),
  };
}

export function memoryTrainingStore(): TrainingStore {
  const values = new Map<string, unknown>();
  return trainingStoreOver({
    get: <T>(key: string) => values.get(key) as T | undefined,
    put: (key, value) => void values.set(key, value),
    clear: () => values.clear(),
  });
}
