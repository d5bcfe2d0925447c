import { chunks, lookUp } from "../../base/data.js";
import { DigestIndex } from "../../base/digest-index.js";
import { ExtractorError } from "../../base/errors.js";
import { nodeName, parseNodeName, valuesIn, viewName } from "../../cdf/ids.js";
import { MAX_NODES_A_REQUEST } from "../../cdf/nodes.js";
import { hasDataIn, NodeReader } from "../../cdf/queries.js";
import type { Filter, Node, NodeId, View } from "../../cdf/types.js";
import type { Column, Listing, Measurements, Narrowing, ReportRecord, ReportValue } from "../../dataset/listing.js";
import { historyOf } from "../../extract/merge/authorship.js";
import { isEmpty, targetValue } from "../../extract/merge/compare.js";
import { answerIn } from "../../extract/merge/property-state.js";
import { asDecided, standing } from "../../extract/merge/review.js";
import type { Rule } from "../../extract/merge/types.js";
import { userFilters } from "../../extract/plan/filters.js";
import { Findings } from "../../extract/plan/findings.js";
import { snapshotOf } from "../../extract/plan/snapshot.js";
import { storageId } from "../../extract/plan/writability.js";
import { asAllowed } from "../../extract/values/choices.js";
import { lastTrained } from "../../learn/index.js";
import { chosenProperties } from "../../report/names.js";
import type { Call } from "../../run/call.js";
import { authorAtNode } from "../learning/authors.js";
import { ViewDataset } from "../learning/dataset.js";
import { stillApplies } from "../state/failures.js";
import { hasSpace, populationOf } from "../state/population.js";
import type { DamagedRow, InstanceRow } from "../state/row-codec.js";
import { idOf, isSound } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import { originOfValue } from "./origin.js";
import { type PipelineState, type Views, viewsOf } from "./pipeline-state.js";
import { type Condition, holds, parseCondition } from "./state-edit/conditions.js";

interface Known {
  id: NodeId;
  row?: InstanceRow | DamagedRow;
}

const UNKNOWN_SOURCE =
  "Some values have no source, as the state store is off or has lost their history. " +
  "With extraction.provenanceProperty, the nodes themselves say which values are the extractor's.";

const NOTHING_EXTRACTED =
  'Nothing has been extracted for these records. "run" extracts, and "status" shows how far it is.';

/** The pipeline's records as they are now. It writes nothing. */
export async function listView(call: Call, pipelineState: PipelineState, narrowing: Narrowing): Promise<Listing> {
  return new ViewReader(call, pipelineState, await viewsOf(call, pipelineState.pipeline.config), narrowing).listing();
}

class ViewReader {
  private readonly rules: Rule[];
  private readonly conditions: Condition[];
  private readonly columns: (Column & { view: View })[];
  private readonly notes: string[] = [];
  private mayHaveAnswers = false;

  constructor(
    private readonly call: Call,
    private readonly pipelineState: PipelineState,
    private readonly views: Views,
    private readonly narrowing: Narrowing,
  ) {
    const { plan } = pipelineState.pipeline;
    this.rules = chosenProperties(plan.rules, narrowing.properties);
    this.conditions = (narrowing.where ?? []).map((text) => parseCondition(text, plan, views));
    this.columns = columnsOf(pipelineState, views);
  }

  listing(): Listing {
    const { plan, config } = this.pipelineState.pipeline;
    const { view, rules, inputs, redact, guidance } = plan;
    return {
      kind: "view",
      name: viewName(view),
      properties: this.rules.map(({ target, type, field }) => ({ name: target, type, parts: field.parts })),
      targets: rules.map(({ target }) => target),
      idColumns: ["space", "externalId"],
      columns: this.columns,
      inputs,
      report: config.report,
      redact,
      rules: this.rules,
      hasEvidence: guidance.evidence !== "off",
      estimate: this.pipelineState.store.rows.estimate,
      pages: this.pages(),
      notes: this.notes,
      measurements: () => this.measurements(),
    };
  }

  private async measurements(): Promise<Measurements> {
    const { pipeline, store } = this.pipelineState;
    const { plan } = pipeline;
    const data = new ViewDataset(this.call, pipeline, store);
    const trained = plan.labelled && (await lastTrained(data, plan, undefined));
    return { rules: this.rules, guidance: plan.guidance, decisions: await data.decisions(), trained };
  }

  private async *pages(): AsyncGenerator<ReportRecord[]> {
    await this.pipelineState.store.reviews.loadAll(this.call.cdf());
    const named = [...new Set(this.narrowing.ids)].map(nodeNamed);
    for await (const page of named.length > 0 ? [await this.withRows(named)] : this.allKnown()) {
      for (const part of chunks(page, MAX_NODES_A_REQUEST)) {
        const nodes = await this.read(part.map(({ id }) => id));
        const missing = named.length > 0 ? part.filter(({ id }) => !nodes.has(nodeName(id))) : [];
        this.notes.push(...missing.map(({ id }) => `The view has no node ${nodeName(id)}.`));
        const rows = new Map(part.map(({ id, row }) => [nodeName(id), row]));
        const chosen = part
          .flatMap(({ id }) => nodes.get(nodeName(id)) ?? [])
          .filter((node) => this.meetsConditions(node));
        const [cdf, { related }] = [this.call.cdf(), this.pipelineState.pipeline.plan];
        const unread = await related.withFileVersions(cdf, chosen);
        for await (const expanded of this.narrowing.skipsFiles ? [unread] : related.withFilesInParts(cdf, unread)) {
          yield expanded.map((node) => this.recordOf(node, rows.get(nodeName(node))));
        }
      }
    }
    if (!this.mayHaveAnswers) this.notes.push(NOTHING_EXTRACTED);
  }

  /** RAW cannot be read by a list of keys, so its rows lead, and then come the nodes that have none. */
  private async *allKnown(): AsyncGenerator<Known[]> {
    const seen = new DigestIndex();
    const population = populationOf(this.pipelineState.pipeline);
    for await (const rows of this.pipelineState.store.rows.all(this.call.cdf())) {
      for (const row of rows) seen.set(rowKey(idOf(row)), 1);
      yield rows.map((row) => ({ id: idOf(row), row })).filter(({ id }) => hasSpace(population, id.space));
    }
    const filter = coverageOf(this.pipelineState, this.views.source);
    for await (const { nodes } of new NodeReader(this.call.cdf()).pages({ filter, sources: [] })) {
      yield await this.withRows(nodes.filter((node) => seen.get(rowKey(node)) === undefined));
    }
  }

  private async withRows(ids: NodeId[]): Promise<Known[]> {
    const { rows } = this.pipelineState.store;
    await rows.expect(this.call.cdf(), ids.length);
    return Promise.all(ids.map(async (id) => ({ id, row: await rows.read(this.call.cdf(), rowKey(id)) })));
  }

  private async read(ids: NodeId[]): Promise<Map<string, Node>> {
    const { source, target } = this.views;
    const instanceReferences = ids.map(({ space, externalId }) => ({ space, externalId }));
    const views = new Map([source, target].map((view) => [viewName(view), view]));
    const sources = [...views.values()].map((view) => ({ view, properties: ["*"] }));
    const filter = { and: [hasDataIn(source), { instanceReferences }] };
    const found = new Map<string, Node>();
    for await (const { nodes } of new NodeReader(this.call.cdf()).pages({ filter, sources })) {
      for (const node of nodes) found.set(nodeName(node), node);
      if (found.size === ids.length) break;
    }
    return found;
  }

  private meetsConditions(node: Node): boolean {
    return this.conditions.every((one) => holds(one, lookUp(valuesIn(node, one.view), one.property) ?? null, {}));
  }

  private recordOf(node: Node, row: Known["row"]): ReportRecord {
    const { pipeline, store, context } = this.pipelineState;
    const snapshot = snapshotOf(pipeline.plan, node);
    const failure = store.failures.get(rowKey(node));
    const faults =
      failure && stillApplies(failure, snapshot, store.metadata.generation ?? "") ? failure.properties : {};
    const states = isSound(row) ? row.properties : {};
    const isRowLost = row ? !isSound(row) : !store.tables.isOn && !pipeline.plan.provenanceProperty;
    const about = { node, targets: snapshot.targets, hasRow: row !== undefined, isRowLost };
    let isOutdated = false;
    const properties = this.rules.map((rule): ReportValue => {
      const stored = lookUp(states, rule.name);
      const review = standing(store.reviews.get(rowKey(node), rule.targetId), snapshot, context.validity);
      const answered = stored?.target.id === rule.targetId ? stored : undefined;
      const state = review ? asDecided(rule, review, answered) : answered;
      const place = { id: rule.targetId, name: rule.target, type: rule.type };
      const origin = originOfValue(pipeline.plan, rule, snapshot, state, (value) => {
        const author = authorAtNode(pipeline, store, {
          ...about,
          place,
          value,
          history: historyOf(states, place, value),
        });
        if (author === "unknown" && !this.notes.includes(UNKNOWN_SOURCE)) this.notes.push(UNKNOWN_SOURCE);
        return author;
      });
      isOutdated ||= state?.status === "success" && !!origin.ownItems && state.answer.text_hash !== snapshot.textHash;
      return {
        ...origin,
        ...(review && isEmpty(review.after) && isEmpty(targetValue(snapshot, rule.target)) && { source: "person" }),
        decision: review,
        target: rule.target,
        after: asAllowed(targetValue(snapshot, rule.target), rule.field),
        reason: state?.status === "undone" ? "undone" : undefined,
        fault: lookUp(faults, rule.name),
      };
    });
    this.mayHaveAnswers ||=
      this.rules.some(({ name }) => answerIn(lookUp(states, name))) ||
      properties.some(({ source, after }) => source !== "person" && !isEmpty(after));
    return {
      ...snapshot.id,
      inputs: snapshot.inputs,
      properties,
      cells: this.columns.map(({ view, name }) => lookUp(valuesIn(node, view), name) ?? null),
      note:
        isOutdated && !snapshot.fault && !snapshot.waitsFor
          ? "The text has changed since these values were extracted."
          : (snapshot.fault?.message ??
            (snapshot.waitsFor && `It waits until CDF has indexed the file ${snapshot.waitsFor}.`)),
    };
  }
}

function nodeNamed(text: string): NodeId {
  const id = parseNodeName(text);
  if (id) return id;
  throw new ExtractorError(`--node ${text}: give the node as SPACE:ID, such as plant:WO-1001.`);
}

/** What the views store besides the extractor's own properties. */
function columnsOf({ pipeline: { plan } }: PipelineState, { source, target }: Views): (Column & { view: View })[] {
  const bookkeeping = [plan.timestampProperty, plan.provenanceProperty];
  const taken = new Set(plan.rules.flatMap((rule) => [rule.target, rule.targetId]));
  return [source, target].flatMap((view) =>
    Object.entries(view.properties).flatMap(([name, property]) => {
      if (!property.container || bookkeeping.includes(name)) return [];
      if (taken.has(name) || taken.has(storageId(property))) return [];
      taken.add(name).add(storageId(property));
      return [{ name, type: property.type, view }];
    }),
  );
}

/** The config's filters, less those that only pick the records that are yet to be filled. */
function coverageOf({ pipeline: { config, plan } }: PipelineState, source: View): Filter {
  const written = [...plan.rules.map(({ target }) => target), config.extraction.aiTimestampProperty];
  const kept = config.processing.filters.filter(({ property }) => !written.includes(property.at(-1)));
  return {
    and: [hasDataIn(source, config.processing.spaces), ...userFilters(kept, source, new Findings(new Map(), []))],
  };
}
