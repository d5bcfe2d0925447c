import type { TrainingData } from "./training/data.js";

/** Records with texts and values: a view, a file or an array. Training, review, reports and `eval` know nothing else. */
export interface Dataset extends TrainingData {}
