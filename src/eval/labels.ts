import { isPlainObject, lookUp } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { didYouMean } from "../base/suggest.js";
import { valuesIn, viewName } from "../cdf/ids.js";
import type { Node, View, ViewProperty } from "../cdf/types.js";
import { readViews } from "../cdf/views.js";
import { itemsOf } from "../extract/merge/compare.js";
import type { TagIndex } from "../extract/merge/links.js";
import type { Review } from "../extract/merge/review.js";
import { viewsNamedIn } from "../extract/plan/plan.js";
import { storageId } from "../extract/plan/writability.js";
import { unitOf } from "../extract/units/scale.js";
import { coerce } from "../extract/values/coerce.js";
import { type Candidate, type Candidates, nodeFor } from "./asking.js";
import { type AuthorTest, leavesNoTrace } from "./own.js";
import { type LabelReader, labelIsInput, sourcesIn, subjectsOf } from "./scoring/labels.js";
import { meansNoValue } from "./scoring/match.js";
import type { Sampling, Subject } from "./scoring/types.js";

interface Place {
  view: View;
  property: ViewProperty;
}

/** The labels that the first config's two views hold. */
export class ViewLabels {
  /** How many labels were passed over, by reason. */
  readonly passedOver = { own: 0, corrected: 0, unreadable: 0 };
  /** How many labels are decisions from review: of random audits, and of held values. */
  readonly decisions = { audited: 0, chosen: 0 };
  readonly subjects: Subject[];
  readonly places = new Map<string, Place>();
  private readonly indexes = new Map<string, TagIndex>();

  private constructor(
    private readonly candidates: Candidates,
    readonly views: View[],
    private readonly draw: Sampling,
  ) {
    const rules = candidates.flatMap(({ rules }) => rules);
    this.subjects = subjectsOf(rules, draw.labelling, (name) => this.find(name) !== undefined);
    for (const name of sourcesIn(this.subjects, draw.labelling)) this.places.set(name, this.require(name));
  }

  static async open(candidates: Candidates, draw: Sampling): Promise<ViewLabels> {
    const [{ call, pipeline }] = candidates;
    const named = candidates.flatMap(({ pipeline }) => viewsNamedIn(pipeline.config));
    const known = await readViews(call.cdf(), named);
    const own = new Set([pipeline.plan.view, pipeline.plan.targetView].map(viewName));
    const views = [...own].flatMap((name) => known.get(name) ?? []);
    const labels = new ViewLabels(candidates, views, draw);
    for (const candidate of candidates) {
      labels.check(candidate, known.get(viewName(candidate.pipeline.plan.view)));
      for (const { name, rule } of candidate.rules) {
        const { index } = await candidate.lookups.of(rule);
        if (index && !labels.indexes.has(name)) labels.indexes.set(name, index);
      }
    }
    return labels;
  }

  /** `nodeIn` gives one node as it was read through a view. */
  reader(
    nodeIn: (view: View) => Node | undefined,
    authorsOf: AuthorTest,
    decisionOn: (property: ViewProperty, value: Json) => Review | undefined,
  ): LabelReader {
    const stored = (name: string): Place & { value: Json } => {
      const place = this.require(name);
      return { ...place, value: lookUp(valuesIn(nodeIn(place.view), place.view), name) ?? null };
    };
    return {
      names: (source) => itemsOf(stored(source).value).map(String),
      label: (subject) => {
        const { property, value } = stored(subject.label);
        const decision = decisionOn(property, value);
        if (decision) {
          this.decisions[decision.audit ? "audited" : "chosen"]++;
          return itemsOf(value);
        }
        if (value === null || value === "" || value === property.type.unknownValue) return "blank";
        const authors = authorsOf(subject.label, property, value);
        const learns = this.learns(subject);
        // A decision that does not stand was about another text.
        if (authors.includes("machine") || authors.includes("decision") || (learns && authors.includes("unknown")))
          return this.passOver("own");
        if (learns && authors.includes("correction")) return this.passOver("corrected");
        if (learns && value === property.defaultValue) return "blank";
        const stated = itemsOf(value).filter((item) => !meansNoValue(item, this.draw.matching));
        const items = stated.map((item) => this.asItemOf(subject, item, property));
        const isReadable = !items.includes(undefined) && (subject.type.list || items.length <= 1);
        return isReadable ? (items as Json[]) : this.passOver("unreadable");
      },
    };
  }

  /** A label may be kept in another type than its target: a number as text or in another unit, a link as its tag. */
  private asItemOf({ name, type }: Subject, item: Json, held: ViewProperty): Json | undefined {
    const isOtherUnit = type.unit && held.type.unit && held.type.unit.externalId !== type.unit.externalId;
    if (held.type.type === type.type && !isOtherUnit) return item;
    const stated = isOtherUnit ? `${Number(item).toExponential()} ${unitOf(held.type)}` : item;
    const plain = held.type.type === "direct" && isPlainObject(item) ? String(item.externalId) : stated;
    const index = this.indexes.get(name);
    if (index) return nodeFor(plain, index);
    if (type.type === "text" || type.type === "enum") return typeof plain === "object" ? undefined : String(plain);
    const field = { name, type: { ...type, list: false } };
    const result = coerce(plain, field, this.candidates[0].pipeline.plan.guidance);
    return "value" in result ? (result.value ?? undefined) : undefined;
  }

  learns({ name }: Subject): boolean {
    return this.candidates.some(({ rules }) => rules.some((each) => each.name === name && each.rule.learning));
  }

  private passOver(reason: keyof ViewLabels["passedOver"]): "unusable" {
    this.passedOver[reason]++;
    return "unusable";
  }

  private check(candidate: Candidate, source: View | undefined): void {
    const inputs = candidate.pipeline.plan.inputs.flatMap((name) => lookUp(source?.properties, name) ?? []);
    for (const { label } of this.subjects) {
      const { property } = this.require(label);
      if (inputs.some((input) => storageId(input) === storageId(property))) throw labelIsInput(label);
      if (!leavesNoTrace(candidate, property)) continue;
      candidate.call.log.warn(
        `${label}: without the state store, values that the extractor wrote cannot be told from labels, and are scored too.`,
      );
    }
  }

  private find(name: string): Place | undefined {
    const places = this.views.map((view) => ({ view, property: lookUp(view.properties, name) }));
    return places.find((place): place is Place => place.property?.container !== undefined);
  }

  private require(name: string): Place {
    const place = this.find(name);
    if (place) return place;
    const known = this.views.flatMap(({ properties }) => Object.keys(properties));
    throw new ExtractorError(
      `There is no stored property "${name}" in ${this.views.map(viewName).join(" or ")}.${didYouMean(name, known)} ` +
        "Correct --label or --listed-in.",
    );
  }
}
