import type { Metadata } from "../state/metadata.js";

/** Follows "N values in PROPERTY". */
export function unknownOriginWarning({ state_lost_at }: Metadata): string {
  const copy = "copy the values that people coded to another property, and name it in learnFrom";
  if (!state_lost_at) {
    return `are not trained on, as the history that told the extractor's values from people's was cleared. To use them, ${copy}.`;
  }
  return (
    "are not trained on: the extractor has run before, and this stateStore.rawTable does not know which of them it wrote. " +
    "Go back to the earlier table and pipeline, set extraction.provenanceProperty, let a run finish, and then move to a " +
    `new table. Or ${copy}. If people coded them all, delete the column state_lost_at of the row _metadata.`
  );
}
