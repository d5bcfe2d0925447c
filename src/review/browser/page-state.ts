import type { Decision, ItemFilter, ReviewItem, ReviewProgress, Shown, Verdict } from "../types.js";
import { about, callApi } from "./api.js";
import { Hints } from "./hints.js";
import { ItemLoader } from "./item-loader.js";
import { type PendingDecision, SaveQueue } from "./save-queue.js";
import { excerptOf, formatValue, isSame } from "./values.js";

/** What one key did, and so what one key takes back. */
export interface Step {
  kind: "confirm" | "correct" | "noValue" | "skip";
  /** A skip has no decision. */
  items: { item: ReviewItem; decision?: string }[];
  value?: Shown;
}

const SESSION_KEY = `${about.id}/session`;
const MAX_STEPS = 50;
const MAX_SESSION_CHARACTERS = 1_000_000;
const LIST_LENGTH = 20;

/** The page's state, and all that a reviewer can do to it. Nothing here waits for the server. */
export class PageState {
  readonly saveQueue: SaveQueue;
  hints: Hints;
  loader: ItemLoader;
  progress?: ReviewProgress;
  /** Latest first. */
  steps: Step[];
  isList: boolean;
  ticked = new Set<string>();
  /** While the editor is open: the words that were selected when it opened. */
  editing?: { selection: string };
  private readonly decided = new Set<string>();
  private isCatchingUp = false;
  /** Counts the saves and refusals of every tab of this browser. */
  private saveCount = 0;

  constructor(private readonly draw: () => void) {
    const { steps = [], isList = false, filter = {} } = JSON.parse(sessionStorage.getItem(SESSION_KEY) ?? "{}");
    this.steps = steps;
    this.isList = isList;
    this.hints = new Hints(draw);
    this.saveQueue = new SaveQueue((progress) => {
      this.progress = progress ?? this.progress;
      this.saveCount++;
      this.forgetRefused();
      void this.catchUp();
      draw();
    });
    for (const { decision, refusal } of this.saveQueue.pending) if (refusal?.status !== "stale") this.track(decision);
    this.loader = this.loaderFor(filter);
    addEventListener("pagehide", () => this.keep());
    addEventListener("focus", () => this.catchUp());
  }

  async start(): Promise<void> {
    this.saveQueue.tryAgain();
    const progress = await callApi("progress", {}).catch(() => undefined);
    this.progress ??= progress;
    this.draw();
  }

  /** The items on the screen. */
  get shown(): ReviewItem[] {
    return this.loader.ahead.slice(0, this.isList ? LIST_LENGTH : 1);
  }

  confirm(items: ReviewItem[]): void {
    const shown = items.length === 1 ? items[0]?.suggestion : undefined;
    this.decide(items, { kind: "confirm", value: shown?.value }, shown);
  }

  choose(item: ReviewItem, shown: Shown): void {
    if (isSame(shown, item.suggestion)) this.confirm([item]);
    else
      this.decide([item], shown.value === null ? { kind: "noValue" } : { kind: "correct", value: shown.value }, shown);
  }

  skip(): void {
    const items = this.shown;
    this.loader.skip(items);
    this.record({ kind: "skip", items: items.map((item) => ({ item })) });
  }

  takeBack(): void {
    const { items = [] } = this.steps[0] ?? {};
    this.add(
      items.flatMap(({ item, decision }) => (decision ? pendingDecision(item, { kind: "takeBack", decision }) : [])),
    );
    this.steps = this.steps.slice(1);
    this.loader.putFirst(items.map(({ item }) => item));
    this.moveOn();
  }

  edit(editing: PageState["editing"]): void {
    this.editing = editing;
    this.changed();
  }

  tick(items: ReviewItem[], isTicked: boolean): void {
    for (const { id } of items) this.ticked[isTicked ? "add" : "delete"](id);
    this.changed();
  }

  showList(isList: boolean, first: ReviewItem[] = []): void {
    this.isList = isList;
    this.loader.putFirst(first);
    this.moveOn();
  }

  /** Starts from the top, so what was skipped comes again. */
  filterBy(filter: ItemFilter): void {
    const { values } = this.loader;
    this.loader.close();
    this.loader = this.loaderFor(filter);
    this.loader.values = values;
    this.moveOn();
  }

  /** Takes in newer suggestions. The item on the screen stays as it is. */
  renew(): void {
    void this.loader.renew();
  }

  /** After the codes have changed, which may have taken back decisions. */
  startOver(filter: ItemFilter): void {
    this.decided.clear();
    for (const { decision, refusal } of this.saveQueue.pending) if (!refusal) this.track(decision);
    this.steps = [];
    this.hints = new Hints(this.draw);
    this.filterBy(filter);
  }

  /** Gives up these decisions, and any that wait behind a failed one. The server then offers their items again. */
  discard(pending: PendingDecision[]): void {
    const items = new Set(pending.map(({ decision }) => decision.item));
    const failed = new Set(
      pending.flatMap(({ decision, refusal }) => (refusal?.status === "failed" ? decision.item : [])),
    );
    const behind = this.saveQueue.pending.filter(({ decision }) => failed.has(decision.item));
    const gone = new Set([...pending, ...behind].map(({ decision }) => decision.id));
    for (const item of items) this.decided.delete(item);
    this.steps = this.steps.filter((step) => !step.items.every(({ decision = "" }) => gone.has(decision)));
    this.saveQueue.discard([...pending, ...behind]);
    if (failed.size > 0) this.filterBy(this.loader.filter);
  }

  private loaderFor(filter: ItemFilter): ItemLoader {
    return new ItemLoader(filter, this.decided, () => this.changed(), this.saveQueue.takenBack());
  }

  /** Takes in what other tabs have decided. A reply that may be older than a decision is asked for again. */
  private async catchUp(): Promise<void> {
    const isSaving = (): boolean => this.saveQueue.pending.some(({ refusal }) => !refusal);
    if (this.isCatchingUp || isSaving()) return;
    this.isCatchingUp = true;
    const { saveCount, loader } = this;
    const replies = await Promise.all([loader.recount(), callApi("progress", {})]).catch(() => undefined);
    this.isCatchingUp = false;
    if (!replies || isSaving()) return;
    if (saveCount !== this.saveCount || loader !== this.loader) return this.catchUp();
    const [[apply, progress], [first]] = [replies, this.shown];
    apply();
    this.progress = progress;
    if (this.shown[0] !== first) this.editing = undefined;
    this.changed();
  }

  /** A refused decision is listed as not applied, and is no step to take back. */
  private forgetRefused(): void {
    const refused = this.saveQueue.pending.filter(({ refusal }) => refusal?.status === "stale");
    const ids = new Set(refused.map(({ decision }) => decision.id));
    this.steps = this.steps.filter((step) => !step.items.every(({ decision = "" }) => ids.has(decision)));
  }

  private decide(offered: ReviewItem[], verdict: Verdict & { kind: Step["kind"] }, value?: Shown): void {
    const items = offered.filter(({ id }) => !this.decided.has(id));
    if (items.length === 0) return;
    const pending = items.map((item) => pendingDecision(item, verdict, value));
    this.add(pending);
    this.loader.remove(items);
    const decided = items.map((item, index) => ({ item, decision: pending[index]?.decision.id }));
    this.record({ kind: verdict.kind, items: decided, value });
  }

  private add(pending: Omit<PendingDecision, "order">[]): void {
    this.saveQueue.add(pending);
    for (const { decision } of pending) this.track(decision);
  }

  private track({ item, verdict }: Decision): void {
    this.decided[verdict.kind === "takeBack" ? "delete" : "add"](item);
  }

  private record(step: Step): void {
    this.steps = [step, ...this.steps].slice(0, MAX_STEPS);
    this.moveOn();
  }

  private moveOn(): void {
    this.editing = undefined;
    this.ticked.clear();
    this.changed();
  }

  private changed(): void {
    this.hints.prefetch(this.loader.ahead);
    this.draw();
  }

  /** For a reload: the filter, the view, and as many steps as the storage has room for. */
  private keep(): void {
    let room = MAX_SESSION_CHARACTERS;
    const steps = this.steps.filter((step) => {
      room -= JSON.stringify(step).length;
      return room > 0;
    });
    sessionStorage.setItem(SESSION_KEY, JSON.stringify({ steps, isList: this.isList, filter: this.loader.filter }));
  }
}

function pendingDecision(item: ReviewItem, verdict: Verdict, value = item.suggestion): Omit<PendingDecision, "order"> {
  const isTakenBack = verdict.kind === "takeBack";
  return {
    decision: { id: crypto.randomUUID(), item: item.id, verdict },
    summary: `“${excerptOf(item)}”, ${item.property}: ${isTakenBack ? "taken back" : formatValue(value)}`,
    valueCount: isTakenBack ? -item.recordCount : item.recordCount,
  };
}
