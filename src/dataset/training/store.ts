import type { Json } from "../../base/json.js";

/** The model's answer to a coded text, which is known by its hash. `answer` is absent where the model failed. */
export type StoredCheck = { text: string; answer?: { value: Json; hasEvidence: boolean } };

/** `learned` is the trained model, `labels` the label collector's state, and `uncoded` a sample of the other records. */
export type Blobs = Partial<Record<"learned" | "labels" | "uncoded", Uint8Array | null>>;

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
  /** Deletes everything but these checks, which go by definition. */
  clear(kept?: Record<string, StoredCheck[]>): Promise<void>;
}

export interface JsonByKey {
  get<T>(key: string): T | undefined;
  put(key: string, value: unknown): void;
  clear(): void;
}

export function trainingStoreOver(table: JsonByKey): TrainingStore {
  return {
    async state() {
      // An answers file of format 2 has only these until it is trained again.
      const calibrations = table.get("calibrations");
      return table.get("state") ?? (calibrations && { measured: { signature: "", calibrations } });
    },
    async blob(name) {
      const base64 = table.get<string | null>(name);
      return base64 ? Buffer.from(base64, "base64") : undefined;
    },
    async save(state, blobs = {}) {
      for (const [name, bytes] of Object.entries(blobs)) {
        table.put(name, bytes && Buffer.from(bytes).toString("base64"));
      }
      table.put("state", state);
    },
    checks: async (definition) => table.get(`checks.${definition}`) ?? [],
    saveChecks: async (definition, checks) => table.put(`checks.${definition}`, checks),
    async clear(kept = {}) {
      table.clear();
      for (const [definition, checks] of Object.entries(kept)) table.put(`checks.${definition}`, checks);
    },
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
