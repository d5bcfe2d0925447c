import type { Columns } from "./columns.js";
import type { Listing, Narrowing } from "./listing.js";
import type { ReviewSource } from "./review.js";
import type { TrainingData } from "./training/data.js";

/** Records with texts and values: a view, a file or an array. Training, review, reports and `eval` know nothing else. */
export interface Dataset extends TrainingData {
  columns(): Promise<Columns>;
  /** These two are absent where no answers are stored. */
  listing?(narrowing: Narrowing): Promise<Listing>;
  review?(): Promise<ReviewSource>;
}

export type ListableDataset = Required<Pick<Dataset, "listing">>;
export type ReviewableDataset = Dataset & Required<Pick<Dataset, "review">>;
