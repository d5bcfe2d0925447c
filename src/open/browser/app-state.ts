import { messageOf } from "../../base/errors.js";
import { about } from "../../review/browser/api.js";
import { PageState } from "../../review/browser/page-state.js";
import type { Status, Survey } from "../types.js";
import { callOpenApi } from "./api.js";
import { EditQueue } from "./edit-queue.js";

export const TABS = ["Codes", "Review", "Report"] as const;
export type Tab = (typeof TABS)[number];

const RETRY_MS = 2000;

/** What the three tabs show. It follows the server's status. */
export class AppState {
  status?: Status;
  survey?: Survey;
  /** Absent until the server has had suggestions. */
  review?: PageState;
  /** Why the server cannot be reached. */
  error?: string;
  readonly edits: EditQueue;
  private list?: string;
  private surveyKey?: string;
  private isSurveying = false;

  constructor(readonly draw: () => void) {
    this.edits = new EditQueue((status) => (status ? this.take(status) : draw()));
    addEventListener("hashchange", draw);
  }

  get tab(): Tab {
    return TABS.find((tab) => location.hash === `#${tab.toLowerCase()}`) ?? "Codes";
  }

  /** The review, while it can take decisions. */
  get activeReview(): PageState | undefined {
    return this.tab === "Review" && this.status?.review ? this.review : undefined;
  }

  async follow(): Promise<void> {
    for (;;) {
      try {
        const status = await callOpenApi("status", { known: this.error ? undefined : this.status?.version });
        this.error = undefined;
        this.take(status);
      } catch (error) {
        this.error = messageOf(error);
        this.draw();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  retry(): void {
    this.surveyKey = undefined;
    callOpenApi("retry", {}).then(
      (status) => this.take(status),
      () => {},
    );
  }

  /** How many decisions name these codes of a property. With none named, all of its decisions. */
  decisionsFor(property: string, codes?: string[]): number {
    const [, values = []] = this.status?.decided.find(([name]) => name === property) ?? [];
    return values.reduce((sum, [value, count]) => sum + (!codes || codes.includes(value) ? count : 0), 0);
  }

  private take(status: Status): void {
    const before = this.status;
    if (before && status.version < before.version) return;
    this.status = status;
    if (status.review && status.review.key !== before?.review?.key) {
      about.properties = status.review.properties;
      this.followReview(status.review.list !== this.list);
      this.list = status.review.list;
    }
    void this.followSurvey();
    this.draw();
  }

  private followReview(isNewList: boolean): void {
    const isFirst = !this.review;
    this.review ??= new PageState(this.draw);
    const { review } = this;
    const names = about.properties.map(({ name }) => name);
    const property = names.find((name) => name === review.loader.filter.property) ?? names[0];
    if (isFirst) review.filterBy({ property });
    else if (isNewList) review.startOver({ property });
    else review.renew();
    void review.start();
  }

  private async followSurvey(): Promise<void> {
    const key = this.status?.surveyKey;
    if (this.isSurveying || key === this.surveyKey) return;
    this.isSurveying = true;
    this.survey = await callOpenApi("survey", {}).catch((error) => ({
      ...{ rows: 0, columns: [], terms: [] },
      problem: messageOf(error),
    }));
    [this.surveyKey, this.isSurveying] = [this.survey.rows > 0 || !this.error ? key : undefined, false];
    this.draw();
    if (this.surveyKey) void this.followSurvey();
  }
}
