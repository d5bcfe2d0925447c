import { FEWEST_LABELS } from "../learners/method.js";

const MOST_CLASSES = 100;
/** A category's values repeat at least this often on average. */
const LEAST_REPEATS = 3;

/** Whether these values are codes that can be learned, and not too few, all alike, or free text. */
export function isShortList(values: string[]): boolean {
  const classes = new Set(values).size;
  const repeats = values.length >= Math.max(FEWEST_LABELS, classes * LEAST_REPEATS);
  return repeats && classes > 1 && classes <= MOST_CLASSES;
}
