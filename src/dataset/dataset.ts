import type { ReviewSource } from "./review.js";
import type { TrainingData } from "./training/data.js";

/** Records with texts and values: a view, a file or an array. Training, review, reports and `eval` know nothing else. */
export interface Dataset extends TrainingData {
  /** Absent where no answers are stored. */
  review?(): Promise<ReviewSource>;
}

export type ReviewableDataset = Dataset & Required<Pick<Dataset, "review">>;
