import { chunks, signatureOf } from "../../base/data.js";
import { nodeName } from "../../cdf/ids.js";
import { isEmpty, isSame, targetValue } from "../../extract/merge/compare.js";
import { type NodeReview, standing } from "../../extract/merge/review.js";
import { recordText } from "../../extract/prompt/build.js";
import { audited, type Calibrations } from "../../learn/calibration/properties.js";
import { auditsIn } from "../../learn/calibration/reviews.js";
import type { DatedExample } from "../../learn/index.js";
import { LABEL_CAP } from "../../learn/index.js";
import { readLabel } from "../../learn/labels/read.js";
import { readSnapshots } from "../commit/fresh.js";
import { nodeOf, REVIEW_OVERLAP_MS } from "../state/reviews.js";
import { rowKey } from "../state/tables.js";
import type { Classroom } from "./classroom.js";
import type { Notebook } from "./notebook.js";

const NODES_A_STEP = 2000;

/** What learning has made of people's decisions. While there is no new one, that costs one small request. */
export class Decisions {
  private constructor(
    private readonly room: Classroom,
    private readonly notebook: Notebook,
    /** The keys of the nodes that have been decided on since the last call. */
    readonly news: string[],
    private readonly mark?: { readUntilMs: number; signature: string },
  ) {}

  static async open(room: Classroom, notebook: Notebook): Promise<Decisions> {
    const cdf = room.call.cdf();
    const { reviewed } = notebook.page;
    const readUntilMs = cdf.serverNow() - REVIEW_OVERLAP_MS;
    if (!(await room.reviews.hasNewsSince(cdf, reviewed?.readUntilMs))) return new Decisions(room, notebook, []);
    const all = await finished(room);
    const signature = signatureOf(all.map(({ id, taken_back }) => `${id} ${taken_back?.id}`).sort());
    // A decision is stored a moment after it was made.
    const isNew = ({ time, taken_back }: NodeReview): boolean =>
      Date.parse(taken_back?.time ?? time) > (reviewed?.readUntilMs ?? 0) - REVIEW_OVERLAP_MS;
    const news = signature === reviewed?.signature ? [] : all.filter(isNew).map((review) => rowKey(nodeOf(review)));
    return new Decisions(room, notebook, news, { readUntilMs, signature });
  }

  /** The calibrations with the audits. `measured` is their signature. */
  async applyTo(calibrations: Calibrations, measured: string): Promise<Calibrations> {
    const { room, notebook } = this;
    const { reviewed } = notebook.page;
    const mark = this.mark ?? reviewed;
    if (!mark) return calibrations;
    if (!this.mark && reviewed?.measured === measured) return reviewed.calibrations;
    const withAudits = audited(calibrations, auditsIn(await finished(room), room.rules));
    await notebook.write(room.call.cdf("committing"), { reviewed: { ...mark, measured, calibrations: withAudits } });
    return withAudits;
  }
}

async function finished({ reviews, call }: Classroom): Promise<NodeReview[]> {
  return (await reviews.all(call.cdf())).filter(({ is_written }) => is_written);
}

/** The latest decisions that stand, as labels. They teach; the audits among them measure by another way. */
export async function* decidedLabels(room: Classroom): AsyncGenerator<{ name: string; example: DatedExample }> {
  const { plan } = room.pipeline;
  const reviews = (await finished(room)).sort((a, b) => (a.time < b.time ? 1 : -1));
  for (const learnable of reviews.length > 0 ? await room.learnables() : []) {
    const { rule } = learnable;
    const own = reviews.filter(({ target_id, taken_back }) => target_id === rule.targetId && !taken_back);
    for (const part of chunks(own.slice(0, LABEL_CAP.labels), plan.related.stepOf(NODES_A_STEP))) {
      const snapshots = await readSnapshots(room.call.cdf(), plan, part.map(nodeOf));
      for (const review of part) {
        const snapshot = snapshots.get(nodeName(nodeOf(review)));
        if (!snapshot || !standing(review, snapshot)) continue;
        const current = targetValue(snapshot, rule.target);
        // A later edit in CDF is the newer word.
        if (!isEmpty(current) && !isSame(current, review.after, rule.type)) continue;
        const label = readLabel(review.value, learnable, { ...plan.guidance, decimalSeparator: "." });
        const about = { id: rowKey(snapshot.id), measures: false, recency: Date.parse(review.time) };
        const text = recordText(snapshot.inputs, plan.guidance);
        if ("value" in label) yield { name: rule.name, example: { ...about, text, value: label.value } };
      }
    }
  }
}
