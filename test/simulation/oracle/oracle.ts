import { CLIENT_SECRET } from "../call.js";
import { TOKEN_URL } from "../faulty-cdf.js";
import { RECORD_DATA } from "../texts.js";
import { Answers } from "./answers.js";
import { Leases } from "./leases.js";
import { Writes } from "./writes.js";

/** What the oracle has seen one call do. */
class Conduct {
  requestCount = 0;
  applyCount = 0;
  modelCallCount = 0;
  nodesRead = 0;
  parkedListed = 0;
  textsAsked = new Set();
  /** By node: its state each time the call's feed brought it, and the last version that the call was told of. */
  sightings = new Map();
  versions = new Map();
  fields = new Map();
  /** The nodes that were there when the call last read them by id. */
  freshlyRead = new Set();
  readWithoutChild = new Set();
}

/** Watches what passes between the calls and the world. It imports nothing from the product. */
export class Oracle {
  secrets = [CLIENT_SECRET];
  /** The model calls that the calls so far have managed to record. */
  #recordedModelCalls = 0;

  constructor(simulation) {
    Object.assign(this, simulation);
    this.leases = new Leases(simulation);
    this.answers = new Answers(simulation, this.leases);
    this.writes = new Writes(simulation, this.leases);
  }

  began(call) {
    call.seen = new Conduct();
    this.answers.began(call);
  }

  sent(call, { sent, path, lane, body }, fault) {
    call.seen.requestCount++;
    this.journal.count("request");
    if (lane === "apply") call.seen.applyCount++;
    if (path === "/extpipes/runs") this.#checkPrivacy("a pipeline run", JSON.stringify(body));
    const storesAnswers = lane === "raw" && sent.body?.includes('"status":"pending"');
    if (fault && (storesAnswers || sent.url === TOKEN_URL)) this.answers.storeHindered(call, sent.body);
  }

  /** A request took effect. `isHeard` says whether the call gets the response. */
  exchanged(call, { sent, path, lane, body }, response, isHeard) {
    this.journal.say(
      () =>
        `${call.name} ${sent.method} ${path.replace(/.*\/tables/, "")} ${response.status}${lane === "apply" ? ` ${JSON.stringify(body.items.map(({ externalId, existingVersion, sources }) => [externalId, existingVersion, sources[0].properties]))}` : ""}`,
    );
    if (response.status === 401 && lane === "raw" && body) this.answers.storeHindered(call, sent.body);
    if (response.status === 200 && isHeard) this.answers.gotThrough(call, sent.body);
    if (path.endsWith("/_metadata") && isHeard) this.leases.read(call, JSON.parse(response.body).columns);
    if (lane === "apply") this.writes.applied(call, body.items, response, isHeard);
    if (response.status !== 200) return;
    if (path.endsWith("_failures/rows") && !body)
      call.seen.parkedListed += response.body.split('"key":"archive:').length - 1;
    if (lane === "read" && isHeard) this.#read(call, body, JSON.parse(response.body).items);
    if (path.endsWith("extraction_state/rows") && body) for (const row of body.items) this.#stored(call, row);
  }

  asked(call, texts, names, fault) {
    this.journal.say(() => `${call.name} asks ${names} of ${JSON.stringify(texts)}`);
    this.journal.check("one-call-at-a-time", call.seen.generation, () => `${call.name} asks without a lease`);
    const leaks = this.scenario.redacts && texts.some((text) => text.includes("@"));
    this.journal.check("redacts", !leaks, () => `the model was sent ${texts}`);
    for (const text of texts) call.seen.textsAsked.add(text);
    if (fault !== "throttle") this.#charge(call);
    this.answers.asked(call, texts, names, fault);
  }

  answered(call, texts, names) {
    this.answers.delivered(call, texts, names);
  }

  logged(call, level, message) {
    if (level !== "DEBUG") this.journal.say(() => `${call.name} logs ${level} ${message}`);
    this.#checkPrivacy(`a log at ${level}`, message, level === "DEBUG");
  }

  ended(call, result) {
    this.leases.ended(call);
    if (!result) return;
    const lateMs = this.world.clock.now() - call.deadlineMs;
    this.journal.check("returns-in-budget", lateMs <= 0, () => `${call.name} returned ${lateMs} ms late`);
    this.journal.check("errors-are-explained", !/An unexpected/.test(result.message), () => result.message);
    this.#checkPrivacy("a result", JSON.stringify(result));
    this.answers.returned(call);
  }

  /** The month's count lives in `_metadata`, and starts again with it. */
  metadataDeleted() {
    this.#recordedModelCalls = 0;
    this.leases.deleted();
  }

  #charge(call) {
    const { maxModelCallsPerRun = Infinity, maxModelCallsPerMonth = Infinity } = this.scenario.spending;
    const allowed = Math.min(maxModelCallsPerRun, maxModelCallsPerMonth - call.seen.spentEarlier);
    const count = ++call.seen.modelCallCount;
    this.journal.check(
      "keeps-spending-caps",
      count <= allowed,
      () => `${call.name} made model call ${count} of ${allowed}`,
    );
  }

  #read(call, body, items) {
    if (JSON.stringify(body).includes('"Asset"')) return;
    // An order's text is seen when its operations are read.
    const origins = body.with?.origins?.nodes.filter.instanceReferences;
    if (origins) {
      const orders = origins.flatMap(({ externalId }) => this.plant.orders.get(externalId) ?? []);
      for (const order of orders) call.seen.readWithoutChild.delete(order);
      return this.#sighted(call, orders);
    }
    if (body.sources?.[0].source.externalId === "WorkOrder") {
      for (const { externalId } of body.items) call.seen.freshlyRead.delete(this.plant.orders.get(externalId));
      for (const { externalId } of items) call.seen.freshlyRead.add(this.plant.orders.get(externalId));
      for (const { externalId } of items) call.seen.readWithoutChild.add(this.plant.orders.get(externalId));
    }
    const isOfTargetView = !JSON.stringify(body).includes('"WorkOrder"');
    for (const { externalId, version, deletedTime } of items.nodes ?? items) {
      const order = this.plant.orders.get(externalId);
      if (items.nodes) call.seen.nodesRead++;
      if (!order || deletedTime) continue;
      call.seen.versions.set(order, version);
      if (items.nodes) call.seen.fields.set(order, order.fields);
      if (items.nodes) this.#sighted(call, [order], isOfTargetView);
    }
  }

  #sighted(call, orders, isOfTargetView = false) {
    for (const order of orders) {
      const targets = Object.fromEntries(Object.entries(order.slots).map(([name, slot]) => [name, slot.items]));
      const sighting = { text: order.text, textCount: order.textCount, targets, isOfTargetView };
      // An order and its operation are two reads, so a change between them shows the call a mix.
      const longText = order.isAlive ? order.fields.longText : null;
      const mixed = this.plant.textOf({ ...call.seen.fields.get(order), longText });
      const seen = mixed === order.text ? [sighting] : [{ ...sighting, text: mixed }, sighting];
      call.seen.sightings.set(order, [...(call.seen.sightings.get(order) ?? []), ...seen]);
    }
  }

  #stored(call, { key, columns }) {
    if (key === "_reset") return this.leases.resetRequested(call);
    if (key !== "_metadata") return this.answers.stored(call, columns);
    this.leases.written(call, columns);
    if (this.leases.hasBeenShared) this.#recordedModelCalls = 0;
    call.seen.spentEarlier ??= this.#recordedModelCalls;
    if (!columns.lease) this.#recordedModelCalls = call.seen.spentEarlier + call.seen.modelCallCount;
  }

  #checkPrivacy(place, text, mayHoldRecords = false) {
    const hasSecret = this.secrets.some((secret) => text.includes(secret));
    this.journal.check("keeps-secrets", !hasSecret, () => `${place} holds a token or key`);
    const hasRecord = !mayHoldRecords && RECORD_DATA.test(text);
    this.journal.check("keeps-records-private", !hasRecord, () => `${place} holds record data: ${text}`);
  }
}
