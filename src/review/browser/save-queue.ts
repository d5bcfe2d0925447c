import { messageOf } from "../../base/errors.js";
import type { Decision, DecisionOutcome, ReviewProgress } from "../types.js";
import { about, callApi } from "./api.js";

/** A decision that the server has not yet saved. */
export interface PendingDecision {
  decision: Decision;
  order: number;
  /** Says which decision it is, when its item is long gone from the page. */
  summary: string;
  /** What it adds to the decided values. */
  valueCount: number;
  refusal?: Exclude<DecisionOutcome, { status: "saved" }>;
}

const PREFIX = `${about.id}/pending/`;
const BATCH_SIZE = 100;
const RETRY_MS = 2000;

/** Keeps decisions in the browser's storage until they are saved. Tabs share it, so each entry has its own key. */
export class SaveQueue {
  pending: PendingDecision[] = [];
  /** Why the last request failed. */
  error?: string;
  private sending?: Promise<void>;
  private retry?: number;

  constructor(private readonly onChange: (progress?: ReviewProgress) => void) {
    this.read();
    addEventListener("storage", () => this.refresh());
    addEventListener("pagehide", () => {
      const decisions = this.due().map(({ decision }) => decision);
      if (decisions.length > 0) callApi("decide", { decisions }, { keepalive: true }).catch(() => {});
    });
  }

  add(pending: Omit<PendingDecision, "order">[]): void {
    const last = this.read().at(-1)?.order ?? 0;
    for (const [index, entry] of pending.entries()) store({ ...entry, order: last + 1 + index });
    this.read();
    void this.send();
  }

  tryAgain(): void {
    for (const { refusal, ...entry } of this.read()) if (refusal?.status === "failed") store(entry);
    this.refresh();
    void this.send();
  }

  discard(pending: PendingDecision[]): void {
    for (const { decision } of pending) localStorage.removeItem(PREFIX + decision.id);
    this.refresh();
  }

  /** Until the server has heard that a decision was taken back, it would leave the item out of a page. */
  async takenBack(): Promise<void> {
    if (this.pending.some(({ decision }) => decision.verdict.kind === "takeBack")) await this.send();
  }

  private send(): Promise<void> {
    this.sending ??= this.sendAll();
    return this.sending;
  }

  private async sendAll(): Promise<void> {
    clearTimeout(this.retry);
    try {
      await navigator.locks.request(PREFIX, async () => {
        for (let batch = this.due(); batch.length > 0; batch = this.due()) await this.sendBatch(batch);
      });
      this.error = undefined;
    } catch (error) {
      this.error = messageOf(error);
    }
    this.sending = undefined;
    if (this.due().length > 0) this.retry = setTimeout(() => this.send(), this.error ? RETRY_MS : 0);
    this.refresh();
  }

  private async sendBatch(batch: PendingDecision[]): Promise<void> {
    const { outcomes, progress } = await callApi("decide", { decisions: batch.map(({ decision }) => decision) });
    for (const outcome of outcomes) {
      const entry = batch.find(({ decision }) => decision.id === outcome.id);
      if (outcome.status === "saved") localStorage.removeItem(PREFIX + outcome.id);
      else if (entry) store({ ...entry, refusal: outcome });
    }
    this.error = undefined;
    this.refresh(progress);
  }

  /** Only an item's oldest entry, so that a failed decision is never overtaken by its taking back. */
  private due(): PendingDecision[] {
    const oldest = new Map<string, PendingDecision>();
    for (const entry of this.read()) {
      const { decision, refusal } = entry;
      if (refusal?.status !== "stale" && !oldest.has(decision.item)) oldest.set(decision.item, entry);
    }
    return [...oldest.values()].filter(({ refusal }) => !refusal).slice(0, BATCH_SIZE);
  }

  private refresh(progress?: ReviewProgress): void {
    this.read();
    this.onChange(progress);
  }

  private read(): PendingDecision[] {
    this.pending = Object.entries(localStorage)
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([, json]): PendingDecision => JSON.parse(json))
      .sort((one, other) => one.order - other.order);
    return this.pending;
  }
}

function store(entry: PendingDecision): void {
  localStorage.setItem(PREFIX + entry.decision.id, JSON.stringify(entry));
}
