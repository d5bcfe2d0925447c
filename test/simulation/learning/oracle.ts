import { CLIENT_SECRET } from "../call.js";
import { Leases } from "../oracle/leases.js";
import { RECORD_DATA } from "../texts.js";
import { Labels } from "./labels.js";
import { GHOST, hashOf } from "./texts.js";
import { Writes } from "./writes.js";

/** Watches a pipeline that learns. Like the other oracle, it imports nothing from the product. */
export class LearningOracle {
  secrets = [CLIENT_SECRET];
  /** The texts whose checks of the model are stored. */
  #measured = new Set();
  #measure;

  constructor(parts) {
    Object.assign(this, parts);
    this.leases = new Leases(parts);
    this.labels = new Labels(parts);
    this.writes = new Writes(parts, this.leases, this.labels);
  }

  began(call) {
    call.seen = { requestCount: 0, nodesRead: 0, modelCallCount: 0, answered: [], passed: [], seenWith: new Map() };
    call.seen.isMeasuring = true;
  }

  /** The step of learning that a request belongs to, if any. */
  stageOf({ seen }, lane, { body } = {}) {
    if (lane === "raw" && body?.items?.[0].key.startsWith("_learning.checks")) return "measuring";
    if (lane === "raw" && body?.items?.[0].key.startsWith("_learning")) return "storing";
    if (lane === "model") return seen.isMeasuring && "measuring";
    return seen.isReading ? "reading" : seen.hasReleased && "releasing";
  }

  sent({ seen }, { path, lane, body }, fault) {
    seen.requestCount++;
    if (lane === "apply" && fault && !fault.startsWith("slow")) this.writes.unheard(body.items);
    // The scan starts with the failures, and any question before it is a check of the model.
    if (path.includes("_failures")) seen.isMeasuring = false;
  }

  exchanged(call, { sent, path, lane, body }, response, isHeard) {
    this.journal.say(() => `${call.name} ${sent.method} ${path.replace(/.*\/tables/, "")} ${response.status}`);
    if (path.endsWith("/_metadata") && isHeard) this.leases.read(call, JSON.parse(response.body).columns);
    if (response.status !== 200) return;
    if (lane === "apply") this.writes.applied(call, body.items, JSON.parse(response.body).items);
    if (lane === "read") this.#read(call, JSON.parse(response.body).items);
    if (path.endsWith("_reviews/rows") && body) for (const { columns } of body.items) this.#decided(columns);
    if (path.endsWith("extraction_state/rows") && body) for (const row of body.items) this.#stored(call, row);
  }

  asked({ name, seen }, texts, _names, fault, { messages }) {
    const { journal, scenario } = this;
    journal.say(() => `${name} asks about ${JSON.stringify(texts)}`);
    const prompt = messages.map(({ content }) => content).join("\n");
    journal.check("redacts", !scenario.redacts || !prompt.includes("@"), () => `the model was sent ${prompt}`);
    const cap = scenario.spending.maxModelCallsPerRun ?? Infinity;
    if (fault !== "throttle") seen.modelCallCount++;
    journal.check("keeps-spending-caps", seen.modelCallCount <= cap, () => `${name} passed its cap`);
    this.labels.shown(prompt, texts);
    if (this.leases.hasBeenShared) return;
    for (const text of texts) {
      const isOpen = seen.isMeasuring ? !this.#measured.has(text) : this.#lacksAnswer(seen, text);
      journal.check("never-paid-twice", isOpen, () => `${name} asks about "${text}" again`);
    }
  }

  answered({ seen }, texts) {
    if (seen.isMeasuring) seen.answered.push(...texts);
  }

  logged(call, level, message) {
    const { seen, plan } = call;
    if (level !== "DEBUG") this.journal.say(() => `${call.name} logs ${level} ${message}`);
    if (level !== "DEBUG") this.#checkPrivacy("a log", message);
    if (/^(Reading people's labels|Training on)/.test(message)) seen.isReading = message.startsWith("Reading");
    // The daily clean-up reads the failures before the checks are asked.
    if (message.startsWith("Measuring the model")) seen.isMeasuring = true;
    if (message.startsWith("Training on")) seen.hasTrained = true;
    if (plan.interruptAtLog && message.startsWith(plan.interruptAtLog)) call.interrupt();
  }

  ended(call, result) {
    this.leases.ended(call);
    if (!result || call.isCommand) return;
    const lateMs = this.world.clock.now() - call.deadlineMs;
    this.journal.check("returns-in-budget", lateMs <= 0, () => `${call.name} returned ${lateMs} ms late`);
    this.journal.check("errors-are-explained", !/An unexpected/.test(result.message), () => result.message);
    this.#checkPrivacy("a result", JSON.stringify(result));
    const [summary] = result.learning ?? [];
    if (!summary) return;
    this.labels.counted(summary);
    const passes = (confidence) => summary.minAccuracy === null || confidence >= (summary.threshold ?? Infinity);
    const doubted = call.seen.passed.filter((confidence) => !passes(confidence));
    this.journal.check(
      "nothing-under-the-threshold",
      doubted.length === 0,
      () => `${call.name} let through ${doubted} under ${JSON.stringify(summary)}`,
    );
  }

  undid(verdicts) {
    for (const { node } of verdicts) this.writes.undone(this.plant.orders.get(node.split(":")[1]));
  }

  #decided(review) {
    if (review.audit) this.labels.audited(review);
    this.writes.decided(review);
  }

  #read({ seen }, items) {
    seen.nodesRead += items.nodes?.length ?? 0;
    for (const { externalId } of items.nodes ?? items) {
      const order = this.plant.orders.get(externalId);
      seen.seenWith.set(order.text, (seen.seenWith.get(order.text) ?? new Set()).add(order));
    }
  }

  #lacksAnswer({ seenWith, generation }, text) {
    return [...(seenWith.get(text) ?? [])].some(({ state }) => {
      return !(state?.text_hash === hashOf(text) && state.generation === generation && state.status !== "dropped");
    });
  }

  #stored(call, { key, columns }) {
    if (key === "_reset") return this.leases.resetRequested(call);
    if (key === "_metadata") this.writes.historyCleared(columns.history_cleared_at);
    if (key === "_metadata") return this.leases.written(call, columns);
    if (key === "_learning") return this.#noted(call, columns);
    if (key.startsWith("_")) return;
    const order = this.plant.orders.get(columns.instance_external_id);
    const [before, state] = [order.state, columns.properties.mode];
    order.state = state;
    this.writes.recorded(call, order);
    this.journal.say(
      () => `${call.name} stores ${order.id} ${state.status} ${state.last_value} ${state.confidence} ${state.model}`,
    );
    const isLearnedGhost = state.last_value === GHOST && state.model.startsWith("learned");
    this.journal.check("learns-only-from-people", !isLearnedGhost, () => `${order.id} got the ghost from the learner`);
    const isHeld = (own) => own?.status === "held" || own?.is_held;
    const isSameAnswer = before !== undefined && before.run_id === state.run_id && before.text_hash === state.text_hash;
    if (isHeld(state) && !isSameAnswer) this.journal.count("held");
    if (state.status !== "pending" || isHeld(state) || state.last_value === null) return;
    order.proposed = (order.proposed ?? new Set()).add(state.last_value);
    const hasPassedBefore = isSameAnswer && !isHeld(before) && before.last_value === state.last_value;
    if (hasPassedBefore || state.model.startsWith("person") || this.scenario.isPast) return;
    if (isSameAnswer) this.journal.count("released");
    call.seen.hasReleased ||= isSameAnswer;
    if (order.everCoded?.has(state.last_value) && state.model.endsWith("own-label"))
      return this.journal.count("own-label");
    call.seen.passed.push(state.confidence);
    this.labels.passed(order, state);
  }

  /** A calibration is stored after all its checks. */
  #noted({ seen }, { measured }) {
    seen.isReading &&= !measured;
    const signature = measured?.signature;
    if (signature === this.#measure) return;
    this.#measure = signature;
    for (const text of seen.answered) this.#measured.add(text);
  }

  #checkPrivacy(place, text) {
    const hasSecret = this.secrets.some((secret) => text.includes(secret));
    this.journal.check("keeps-secrets", !hasSecret, () => `${place} holds a token or key`);
    this.journal.check("keeps-records-private", !RECORD_DATA.test(text), () => `${place} holds record data: ${text}`);
  }
}
