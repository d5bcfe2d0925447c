import type { Json } from "../../base/json.js";
import type { Origin } from "../../dataset/listing.js";
import { among, distinct, isSame, itemsOf, targetValue } from "../../extract/merge/compare.js";
import { originOfAnswer } from "../../extract/merge/origin.js";
import { answerIn, type OwnValue, type PropertyState, type StoredAnswer } from "../../extract/merge/property-state.js";
import { isListed, listedIn } from "../../extract/merge/provenance.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { sourceOf } from "../../extract/values/source.js";
import type { Evidence } from "../../extract/values/types.js";

type Quoted = Pick<OwnValue, "value" | "model" | "quote" | "node">;

/**
 * Where the value that a node holds now came from. Without `isRemembered`, the state may have forgotten what it
 * wrote, so a value that it does not know is not put down to a person.
 */
export function originOfValue(
  plan: Plan,
  rule: Rule,
  snapshot: Snapshot,
  state: PropertyState | undefined,
  isRemembered: boolean,
): Origin & { evidence?: Evidence[] } {
  const items = itemsOf(targetValue(snapshot, rule.target));
  const isPresent = among(items, rule.type);
  const own = valuesOfOurs(plan, rule, snapshot, state).filter(({ value }) => isPresent(value));
  const { suggestion, ...answered } = originOfAnswer(state);
  if (suggestion !== undefined && items.length === 0) {
    return { ...answered, suggestion, evidence: answerIn(state)?.evidence };
  }
  if (own.length === 0) return items.length > 0 && isRemembered ? { source: "person" } : {};
  const ownItems = distinct(
    own.map(({ value }) => value),
    rule.type,
  );
  const evidence = own.flatMap((one) => evidenceFor(one, snapshot, answerIn(state)));
  // The value may be an earlier answer's, which the latest has not replaced.
  const isLatest = own.every(({ model }) => model === answerIn(state)?.model);
  const confidence = isLatest || suggestion !== undefined ? answered.confidence : undefined;
  return { source: sourceOf(own.at(-1)?.model ?? ""), confidence, suggestion, ownItems, evidence };
}

function valuesOfOurs(plan: Plan, { target, type }: Rule, snapshot: Snapshot, state?: PropertyState): Quoted[] {
  const answer = answerIn(state);
  const unquoted = (all: Json): Quoted[] => itemsOf(all).map((value) => ({ value, model: answer?.model ?? "" }));
  const provenance = targetValue(snapshot, plan.provenanceProperty ?? "");
  const stored = state?.target.own ?? [];
  const isStored = among(
    stored.map(({ value }) => value),
    type,
  );
  const listed = listedIn(provenance, target);
  // A provenance that had to be cut short lists no values.
  const isAllOurs = !answer && listed.length === 0 && isListed(provenance, target);
  const adopted = answer?.model === "python-module" ? answer.value : null;
  // A pending answer may have been written just before a crash.
  const pending = state?.status === "pending" ? (answer?.links?.map(({ node }) => node) ?? state.answer.value) : null;
  return [
    ...stored,
    ...listed.filter(({ value }) => !isStored(value)),
    ...unquoted(pending),
    ...unquoted(isAllOurs ? targetValue(snapshot, target) : adopted),
  ];
}

/** Only the latest answer keeps the places of its quotes. An earlier one's are looked for in the text. */
function evidenceFor(
  { value, quote, node }: Quoted,
  { inputs, textHash }: Snapshot,
  answer?: StoredAnswer,
): Evidence[] {
  if (!quote) return [];
  const latest = answer?.evidence ?? [];
  const stands = ({ input, quote, start }: Evidence): boolean =>
    answer?.text_hash === textHash || inputs.some(({ name, text }) => name === input && text.startsWith(quote, start));
  const ofParts = latest.filter((found) => found.part && isSame(found.value, value, { type: "json" }) && stands(found));
  if (ofParts.length > 0) return ofParts;
  const input = inputs.find((one) => one.node === node && one.text.includes(quote));
  const start = input?.text.indexOf(quote) ?? 0;
  const found = { quote, input: input?.name ?? "", start, end: start + quote.length, ...(node && { node }) };
  return [{ ...(latest.find((evidence) => evidence.quote === quote) ?? found), value }];
}
