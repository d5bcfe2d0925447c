import { listNames } from "../../base/suggest.js";
import { nodeName } from "../../cdf/ids.js";
import type { FileVersion } from "../../extract/related/files.js";
import type { Fault } from "../../extract/values/types.js";
import { type FailureRow, timesBlamed } from "../state/failures.js";
import type { RunContext } from "./context.js";

/** The attempts that fail before a record goes on without a file. */
const MOST_FAILURES = 2;

/**
 * CDF answers alike for a file that has no text and for one whose text it cannot give just now. So the record fails,
 * at no model cost, and a later attempt goes on without the file, unless the index shows that it has a text.
 */
export function missingTextFault(
  { config, store }: RunContext,
  files: FileVersion[],
  failure: FailureRow | undefined,
): Fault | undefined {
  // Without the store, no attempt is counted.
  const mostFailures = store.tables.isOn ? Math.min(MOST_FAILURES, config.processing.maxAttempts - 1) : 0;
  const hasTriedEnough = (failure ? timesBlamed(failure) : 0) >= mostFailures;
  const awaited = files.filter(({ hasText }) => hasText || !hasTriedEnough);
  if (awaited.length === 0) return undefined;
  const outlook = awaited.some(({ hasText }) => hasText)
    ? "CDF has indexed a text, so the record waits for it. If this lasts, upload the file again or unlink it."
    : "If it has none, a later attempt goes on without it.";
  return {
    cause: "no_file_text",
    message: `CDF gave no text for ${listNames(awaited.map(({ id }) => nodeName(id)))}. ${outlook}`,
  };
}
