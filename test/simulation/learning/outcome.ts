import { SPACE } from "../../support/data-model.js";
import { hashOf } from "./texts.js";
import { standingDecision } from "./writes.js";

/** What must be true once calls with no fault have caught up. */
export function checkOutcome(parts, summary) {
  const { plant, world, scenario, journal, people, oracle } = parts;
  const rows = world.table();
  for (const order of plant.living) {
    const { mode = null, sureness } = world.get(order.id, scenario.targetView) ?? {};
    const state = rows[`${SPACE}:${order.id}`]?.properties.mode;
    const slot = order.slots.mode;
    const what = () => `${order.id} holds ${mode} (${sureness}), and its state is ${JSON.stringify(state)}`;
    journal.check("simulation-runs", mode === (slot.items[0] ?? null), what);
    const isOfOurs = mode !== null && !people.valueOfTheirs(order);
    const isKnown = !slot.blurredBy && !oracle.leases.hasBeenShared;
    journal.check("confidence-is-ours", sureness === undefined || isOfOurs || !isKnown, what);
    const decision = standingDecision(order);
    if (decision) journal.check("decisions-stand", mode === decision.value, () => `${what()}, not ${decision.value}`);
    else if (mode === null && !order.isReviewed) checkEmpty(parts, order, state, summary, what);
  }
}

/** Promise 7, after an audit has rejected most of what was written: the figure is the audit's, and only what passes stays. */
export function checkWithdrawn({ plant, world, journal, people, oracle }, { threshold, accuracy }) {
  journal.check("audits-outrank", accuracy?.basis === "audit", () => `it states ${JSON.stringify(accuracy)}`);
  const rows = world.table();
  for (const order of oracle.leases.hasBeenShared ? [] : plant.living) {
    const state = rows[`${SPACE}:${order.id}`]?.properties.mode;
    const { items, blurredBy, byPeople } = order.slots.mode;
    const isMachines = items.length > 0 && !people.valueOfTheirs(order) && !byPeople?.has(items[0]) && !blurredBy;
    if (!isMachines || order.isReviewed || !["success", "held"].includes(state?.status)) continue;
    if (state.text_hash !== hashOf(order.text) || state.model === "own-label" || !state.own) continue;
    const what = () => `${order.id} keeps ${items} at the threshold ${threshold}: ${JSON.stringify(state)}`;
    journal.check("audits-outrank", state.status === "success" && state.audit !== undefined, what);
  }
}

/** An empty target needs a reason. */
function checkEmpty({ scenario, journal, world }, order, state, { threshold, minAccuracy }, what) {
  const isProtected = scenario.rules[0].protects && order.slots.mode.editedAt > 0;
  const isCurrent = state?.text_hash === hashOf(order.text);
  const staysOut = scenario.rules[0].isDefault && isCurrent && order.slots.mode.mayStayOut.has(state.last_value);
  if (isProtected || staysOut || world.failure(order.id)) return;
  const isAnswered = isCurrent && ["held", "undone", "success"].includes(state.status);
  journal.check("nothing-skipped", isAnswered && (state.status !== "success" || state.last_value === null), what);
  if (state?.status !== "held") return;
  const isUnder = minAccuracy !== null && !(state.confidence >= (threshold ?? Infinity));
  // An abstention has no value to release. It waits for the next training, so it must be the latest one's.
  const isAbstention = state.last_value === null && state.confidence === 0;
  const mayWait = isUnder || (isAbstention && state.calibration === world.table()._learning.measured.signature);
  journal.check(
    "held-values-are-released",
    !order.fields.coded && mayWait,
    () => `${what()}, at the threshold ${threshold}`,
  );
}

/** After a fresh training, every value that is plainly people's has trained, and nothing else. */
export function checkLabelCount({ plant, scenario, journal, people }, { labels }, warnings) {
  const labelOf = (order) => (scenario.learnFrom === "mode" ? people.valueOfTheirs(order) : order.fields.coded);
  const mayBeTheirs = ({ slots: { mode }, fields, isReviewed }) =>
    fields.coded || isReviewed || mode.items.some((item) => mode.byPeople?.has(item));
  const isUntraced = warnings.some((warning) => warning.includes("are not trained on"));
  // A person's value passes for ours where we were about to write the very same.
  const isPlain = (order) => labelOf(order) && !order.isReviewed && !order.proposed?.has(labelOf(order));
  const least = isUntraced ? 0 : plant.living.filter(isPlain).length;
  const most = plant.living.filter(mayBeTheirs).length;
  journal.check("learns-only-from-people", labels <= most, () => `${labels} labels, of ${most} from people`);
  journal.check("labels-train", labels >= least, () => `${labels} labels, of ${least} from people`);
}
