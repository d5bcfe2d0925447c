import { type Config, MONTHLY_CAPS } from "../../base/config/schema.js";
import { lookUp, signatureOf } from "../../base/data.js";
import { ConfigError, type Problem } from "../../base/errors.js";
import { propertyPath, viewName } from "../../cdf/ids.js";
import { hasDataIn, type Selection, type Source } from "../../cdf/queries.js";
import type { View, ViewId } from "../../cdf/types.js";
import type { Targets } from "../merge/patch.js";
import type { Rule } from "../merge/types.js";
import { RelatedTexts } from "../related/related.js";
import { CONTENT, type Relation } from "../related/relation.js";
import { createRedactor } from "../values/redact.js";
import type { Guidance } from "../values/types.js";
import { filtersBesides, hasAnyInput, userFilters, warnOfFilteredTargets } from "./filters.js";
import { Findings } from "./findings.js";
import { guidanceOf } from "./guidance.js";
import { checkSomethingAnswers, codedElsewhere, learningFromTargets, learns } from "./learning.js";
import { isPath, offer, readOfRecords, resolveRelations, workingPaths } from "./relations.js";
import { resolveRules } from "./rules.js";
import { Writability } from "./writability.js";

/** A config, checked against the views and ready to run. */
export interface Plan extends Targets {
  view: ViewId;
  targetView: ViewId;
  /** As the config names them: properties of the view, and paths. */
  inputs: string[];
  /** Reads what the paths lead to. */
  related: RelatedTexts;
  redact: (text: string) => string;
  /** A signature of what `redact` masks. */
  redaction: string;
  guidance: Guidance;
  selection: Selection;
  /** The nodes that may hold a label, and what tells whose it is. Undefined where no property learns. */
  labelled?: Selection;
  /** A signature of everything that decides which nodes and properties are in play. */
  scope: string;
}

export function viewsNamedIn(config: Config): ViewId[] {
  const lookups = config.extraction.properties?.flatMap(({ lookup }) => (lookup ? [lookup.view] : [])) ?? [];
  return [config.view, config.targetView ?? config.view, ...lookups];
}

/** Throws a `ConfigError` with every problem, those already known about the model included. */
export function buildPlan(
  config: Config,
  views: Map<string, View>,
  model: { name: string; problems: Problem[] },
): { plan: Plan; warnings: string[] } {
  const findings = new Findings(views, model.problems);
  const guidance = guidanceOf(config, findings);
  const source = findings.view("view", config.view);
  const target = config.targetView ? findings.view("targetView", config.targetView) : source;
  const inputs = [...new Set(config.extraction.textProperty)];
  const relations = source ? resolveRelations(inputs, source, views, config.processing, findings) : [];
  if (source) checkInputs(inputs, source, relations, views, findings);
  guidance.labelInputs ||= relations.some(({ isSingle }) => !isSingle);
  const filters = source ? userFilters(config.processing.filters, source, findings) : [];
  if (!source || !target) throw new ConfigError(findings.problems);

  const writability = new Writability(
    source,
    target,
    inputs,
    config.targetView ? "targetView" : "view",
    findings,
    readOfRecords(source, relations),
  );
  const { aiTimestampProperty, provenanceProperty } = config.extraction;
  const stamps = config.extraction.properties?.some(
    ({ writeMode }) => writeMode === "append" || writeMode === "overwrite",
  );
  const timestampProperty = stamps ? aiTimestampProperty : undefined;
  writability.claimBookkeeping("extraction.aiTimestampProperty", timestampProperty, ["timestamp", "text"]);
  writability.claimBookkeeping("extraction.provenanceProperty", provenanceProperty, ["json"]);
  const markers = [provenanceProperty, timestampProperty].filter((name) => name !== undefined);
  const rules = resolveRules({
    config,
    source,
    target,
    guidance,
    modelName: model.name,
    markers,
    writability,
    findings,
  });
  warnOfFilteredTargets(config.processing.filters, source, rules, findings);
  checkNeedsOfStore(config, rules, findings);
  if (findings.problems.length > 0) throw new ConfigError(findings.problems);

  // A text that was cleared withdraws our values, or leaves them stale, so its node must still be read.
  const needsText = !config.stateStore.enabled;
  // The Python module's stamp is read even where we write none.
  const stamp = aiTimestampProperty && lookUp(target.properties, aiTimestampProperty)?.container;
  const confidences = rules.map(({ learning }) => learning?.confidenceProperty);
  const written = [...rules.map((rule) => rule.target), timestampProperty, provenanceProperty, ...confidences].filter(
    (name) => name !== undefined,
  );
  const targetView = config.targetView ?? config.view;
  const codedIn = (view: ViewId): string[] =>
    codedElsewhere(rules).flatMap(({ from }) => (viewName(from.view) === viewName(view) ? [from.name] : []));
  const selection = {
    filter: {
      and: [
        hasDataIn(source, config.processing.spaces),
        ...(needsText ? [hasAnyInput(source, inputs)] : []),
        ...filters,
      ],
    },
    sources: sourcesOf(
      { view: config.view, properties: [...inputs.filter((input) => !isPath(source, input)), ...codedIn(config.view)] },
      { view: targetView, properties: [...written, ...(stamp ? [aiTimestampProperty] : []), ...codedIn(targetView)] },
    ),
  };
  const plan = {
    view: config.view,
    targetView,
    inputs,
    rules,
    timestampProperty,
    provenanceProperty,
    related: new RelatedTexts(relations),
    redact: createRedactor(config.extraction.redact),
    redaction: signatureOf(config.extraction.redact),
    guidance,
    selection,
    labelled: labelledIn(config, source, target, rules, written),
    scope: signatureOf([
      selection,
      source.filter,
      config.extraction.redact,
      decisionSignature(config, rules),
      ...relations.map(pathSignature),
    ]),
  };
  return { plan, warnings: findings.warnings };
}

/** What `buildPlan` would refuse, whatever the views are. */
export function problemsWithoutViews(config: Config): Problem[] {
  const findings = new Findings(new Map(), []);
  guidanceOf(config, findings);
  checkNeedsOfStore(config, [], findings);
  checkSomethingAnswers(config, findings);
  return findings.problems;
}

function labelledIn(
  config: Config,
  source: View,
  target: View,
  rules: Rule[],
  written: string[],
): Selection | undefined {
  const { textProperty, aiTimestampProperty = "", provenanceProperty = "" } = config.extraction;
  const places = rules.flatMap(({ learning }) => (learning ? [learning.from, learning.target] : []));
  if (places.length === 0) return undefined;
  const inputs = [...new Set(textProperty)];
  const namesIn = (view: View): string[] =>
    places.filter((place) => viewName(place.view) === viewName(view)).map(({ name }) => name);
  const marks = [aiTimestampProperty, provenanceProperty].filter((name) => lookUp(target.properties, name)?.container);
  const kept = filtersBesides(config.processing.filters, [...written, ...marks, ...places.map(({ name }) => name)]);
  const paths = new Map(places.map(({ id, view, name }) => [id, propertyPath(view, name)]));
  const isFilled = { or: [...paths.values()].map((property) => ({ exists: { property } })) };
  const sources = sourcesOf(
    { view: config.view, properties: [...inputs.filter((input) => !isPath(source, input)), ...namesIn(source)] },
    { view: config.targetView ?? config.view, properties: [...namesIn(target), ...marks] },
  );
  return {
    filter: {
      and: [
        hasDataIn(source, config.processing.spaces),
        hasAnyInput(source, inputs),
        ...userFilters(kept, source, new Findings(new Map(), [])),
        isFilled,
      ],
    },
    sources,
  };
}

/** Covers what, besides a node and its row, decides whether the node needs work. */
export function decisionSignature({ stateStore }: Config, rules: Rule[], withDefinitions = false): string {
  const decisive = rules.map((rule) => [
    rule.name,
    rule.targetId,
    rule.mode,
    rule.protectManualEdits,
    rule.refillsRemoved,
    rule.refreshOwnValues,
    rule.isRefreshImplied,
    withDefinitions ? rule.definition : null,
    ...(rule.learning?.from.id === rule.targetId ? ["keeps labels"] : []),
  ]);
  return signatureOf([decisive, stateStore.trackTextChanges, stateStore.onDefinitionChange]);
}

function sourcesOf(text: Source, targets: Source): Source[] {
  const isOneView = viewName(text.view) === viewName(targets.view);
  const sources = isOneView ? [{ ...text, properties: [...text.properties, ...targets.properties] }] : [text, targets];
  return sources.map(({ view, properties }) => ({ view, properties: [...new Set(properties)] }));
}

function checkNeedsOfStore({ extraction, spending, stateStore }: Config, rules: Rule[], findings: Findings): void {
  if (stateStore.enabled && stateStore.onUnavailable !== "fail" && extraction.properties?.some(learns)) {
    findings.refuse(
      "stateStore.onUnavailable",
      "A pipeline that learns cannot go on without its store, which tells its own values from people's. Set it to fail.",
    );
  }
  const hasMonthlyCap = MONTHLY_CAPS.some((key) => spending[key] !== undefined);
  if (hasMonthlyCap && !(stateStore.enabled && stateStore.onUnavailable === "fail")) {
    const remedy = "Turn it on, with onUnavailable: fail, or use a cap for each run.";
    findings.refuse("spending", `A monthly cap is counted in the state store. ${remedy}`);
  }
  if (stateStore.enabled) return;
  for (const { name } of extraction.provenanceProperty ? [] : learningFromTargets(rules)) {
    findings.refuse(
      "stateStore.enabled",
      `${name} learns from a property that the extractor writes, and nothing would tell its values from people's. ` +
        "Turn the store on, set extraction.provenanceProperty, or keep the labels in another property.",
    );
  }
  for (const [index, property] of (extraction.properties ?? []).entries()) {
    for (const option of (["protectManualEdits", "refreshOwnValues"] as const).filter((key) => property[key])) {
      findings.refuse(
        `extraction.properties[${index}].${option}`,
        "Only the state store knows which values are the extractor's, and it is off. Turn it on, or this option off.",
      );
    }
  }
}

function pathSignature({ name, hop, to, properties, spaces, hasOwnSpaces }: Relation): unknown {
  const way = hop.kind === "reverse" ? [viewName(hop.holder.view), hop.holder.property] : hop;
  return [name, way, viewName(to), to.filter, properties, ...(hasOwnSpaces ? [spaces.toSorted()] : [])];
}

function checkInputs(
  inputs: string[],
  source: View,
  relations: Relation[],
  views: Map<string, View>,
  findings: Findings,
): void {
  const key = "extraction.textProperty";
  const ownType = (name: string): string | undefined => {
    if (!lookUp(source.properties, name)?.connectionType) return findings.storedProperty(key, source, name)?.type.type;
    const paths = [workingPaths(source, views, name), workingPaths(source, views)].find(({ length }) => length > 0);
    return findings.refuse(
      key,
      `"${name}" is a connection of ${viewName(source)} and holds no value. ${offer(paths ?? [])}`,
    );
  };
  const types = [
    ...inputs.filter((input) => !isPath(source, input)).map(ownType),
    ...relations.flatMap(({ to, properties }) =>
      properties.map((name) => (name === CONTENT ? "text" : to.properties[name]?.type.type)),
    ),
  ];
  if (types.length < inputs.length || types.includes(undefined) || types.includes("text")) return;
  const cause = inputs.length > 0 ? "None of these holds text" : "The list is empty";
  findings.refuse(key, `${cause}. Name a text property of ${viewName(source)}.`);
}
