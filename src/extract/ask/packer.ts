import type { Clock } from "../../base/clock.js";
import type { ModelGateway } from "../../models/gateway.js";
import { textLength } from "../prompt/parts.js";
import type { CodedRecord, Field, Guidance, Input, Question, RecordResult } from "../values/types.js";
import { askBatch } from "./batch.js";

interface Pack {
  records: Input[][];
  resolvers: ((result: Promise<RecordResult> | undefined) => void)[];
  characters: number;
  cancelTimer: () => void;
}

/** How long a part-filled pack waits for more records. */
const LINGER_MS = 200;

/** Gathers records that are asked the same thing into prompts, bounded by count and by size. */
export class Packer {
  /** By the identity of the list of fields, which the caller reuses. */
  private readonly filling = new Map<Field[], Pack>();
  private readonly similar = new WeakMap<Input[], CodedRecord[]>();

  constructor(
    private readonly gateway: ModelGateway,
    private readonly guidance: Guidance,
    private readonly maxRecords: number,
    private readonly clock: Clock,
  ) {}

  /** A record that has failed before is asked alone, so that it cannot spoil a pack again. */
  ask({ inputs, fields, earlierAttempts, similar }: Question): Promise<RecordResult> {
    if (similar) this.similar.set(inputs, similar);
    const characters = textLength(inputs);
    const limit = this.guidance.maxPromptCharacters;
    return new Promise((resolve) => {
      const resolver = (result: Promise<RecordResult> | undefined): void => resolve(result ?? {});
      if (earlierAttempts || this.maxRecords === 1 || characters > limit)
        return resolver(this.askBatch([inputs], fields)[0]);
      if ((this.filling.get(fields)?.characters ?? 0) + characters > limit) this.send(fields);
      const pack = this.filling.get(fields) ?? this.open(fields);
      pack.records.push(inputs);
      pack.resolvers.push(resolver);
      pack.characters += characters;
      if (pack.records.length >= this.maxRecords) this.send(fields);
    });
  }

  private open(fields: Field[]): Pack {
    const pack: Pack = { records: [], resolvers: [], characters: 0, cancelTimer: () => {} };
    const linger = (): void => {
      // While requests are queueing, sending this one early would only cost a request.
      pack.cancelTimer = this.clock.after(LINGER_MS, () => (this.gateway.waiting > 0 ? linger() : this.send(fields)));
    };
    linger();
    this.filling.set(fields, pack);
    return pack;
  }

  private send(fields: Field[]): void {
    const pack = this.filling.get(fields);
    if (!pack) return;
    this.filling.delete(fields);
    pack.cancelTimer();
    const results = this.askBatch(pack.records, fields);
    for (const [index, resolve] of pack.resolvers.entries()) resolve(results[index]);
  }

  private askBatch(records: Input[][], fields: Field[]): Promise<RecordResult>[] {
    const similarTo = (record: Input[]): CodedRecord[] => this.similar.get(record) ?? [];
    return askBatch(records, fields, this.guidance, (request) => this.gateway.complete(request), similarTo);
  }
}
