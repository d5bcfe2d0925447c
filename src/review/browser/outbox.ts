import { messageOf } from "../../base/errors.js";
import type { Decision, DecisionOutcome, ReviewProgress } from "../types.js";
import { about, ask } from "./api.js";

/** A decision that the server has not yet saved. */
export interface Letter {
  decision: Decision;
  order: number;
  /** Says which decision it is, when its item is long gone from the page. */
  summary: string;
  /** What it adds to the decided values. */
  valueCount: number;
  refusal?: Exclude<DecisionOutcome, { status: "saved" }>;
}

const PREFIX = `${about.id}/outbox/`;
const BATCH_SIZE = 100;
const RETRY_MS = 2000;

/** Keeps decisions in the browser's storage until they are saved. Tabs share it, so each letter has its own key. */
export class Outbox {
  letters: Letter[] = [];
  /** Why nothing gets through. */
  trouble?: string;
  private isSending = false;
  private retry?: number;

  constructor(private readonly onChange: (progress?: ReviewProgress) => void) {
    this.read();
    addEventListener("storage", () => this.refresh());
    addEventListener("pagehide", () => {
      const decisions = this.due().map(({ decision }) => decision);
      if (decisions.length > 0) ask("decide", { decisions }, { keepalive: true }).catch(() => {});
    });
  }

  post(letters: Omit<Letter, "order">[]): void {
    const last = this.read().at(-1)?.order ?? 0;
    for (const [index, letter] of letters.entries()) store({ ...letter, order: last + 1 + index });
    this.read();
    void this.send();
  }

  tryAgain(): void {
    for (const { refusal, ...letter } of this.read()) if (refusal?.status === "failed") store(letter);
    this.refresh();
    void this.send();
  }

  discard(letters: Letter[]): void {
    for (const { decision } of letters) localStorage.removeItem(PREFIX + decision.id);
    this.refresh();
  }

  private async send(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    clearTimeout(this.retry);
    try {
      await navigator.locks.request(PREFIX, async () => {
        for (let batch = this.due(); batch.length > 0; batch = this.due()) await this.deliver(batch);
      });
      this.trouble = undefined;
    } catch (error) {
      this.trouble = messageOf(error);
    }
    this.isSending = false;
    if (this.due().length > 0) this.retry = setTimeout(() => this.send(), this.trouble ? RETRY_MS : 0);
    this.refresh();
  }

  private async deliver(batch: Letter[]): Promise<void> {
    const { outcomes, progress } = await ask("decide", { decisions: batch.map(({ decision }) => decision) });
    for (const outcome of outcomes) {
      const letter = batch.find(({ decision }) => decision.id === outcome.id);
      if (outcome.status === "saved") localStorage.removeItem(PREFIX + outcome.id);
      else if (letter) store({ ...letter, refusal: outcome });
    }
    this.trouble = undefined;
    this.refresh(progress);
  }

  /** Only an item's oldest letter, so that a failed decision is never overtaken by its taking back. */
  private due(): Letter[] {
    const oldest = new Map<string, Letter>();
    for (const letter of this.read()) {
      const { decision, refusal } = letter;
      if (refusal?.status !== "stale" && !oldest.has(decision.item)) oldest.set(decision.item, letter);
    }
    return [...oldest.values()].filter(({ refusal }) => !refusal).slice(0, BATCH_SIZE);
  }

  private refresh(progress?: ReviewProgress): void {
    this.read();
    this.onChange(progress);
  }

  private read(): Letter[] {
    this.letters = Object.entries(localStorage)
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([, json]): Letter => JSON.parse(json))
      .sort((one, other) => one.order - other.order);
    return this.letters;
  }
}

function store(letter: Letter): void {
  localStorage.setItem(PREFIX + letter.decision.id, JSON.stringify(letter));
}
