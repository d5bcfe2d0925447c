import { signatureOf } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import { wordMatcher } from "../report/search.js";
import { DecisionLog } from "../review/decision-log.js";
import type { Item } from "../review/items.js";
import { DIGITS } from "../review/page-api.js";
import { Queue } from "../review/queue.js";
import type * as api from "../review/types.js";
import { type EditedProperty, shown } from "../review/values.js";
import { descriptionOf } from "../table/init/code-list.js";
import { type Decisions, DrawnSource } from "./drawn-source.js";
import type { DrawnAudit } from "./tasks.js";
import type { Code, CodeList } from "./types.js";

/** An audit whose suggestions and codes are replaced while a person decides it. */
export class LiveAudit implements api.ReviewQueue {
  private current?: { drawn: DrawnAudit; queue: Queue; items: Map<string, Item>; codes: Map<string, Code[]> };

  constructor(
    private readonly info: Pick<api.QueueInfo, "id" | "title">,
    private readonly reviewer: string,
    private readonly decisions: Decisions,
  ) {}

  get about(): api.QueueInfo {
    return { ...this.info, isAudit: true, isOpenEnded: true, properties: this.current?.queue.about.properties ?? [] };
  }

  get drawn(): DrawnAudit | undefined {
    return this.current?.drawn;
  }

  /** For each property, how many of this audit's decisions stand. */
  get counts(): number[] {
    const own = this.decisions.all().filter(({ audit, taken_back }) => audit === this.drawn?.name && !taken_back);
    return this.about.properties.map(({ name }) => own.filter(({ property }) => property === name).length);
  }

  /** `list` may have gained codes since the draw. */
  async use(drawn: DrawnAudit, list: CodeList): Promise<void> {
    const codes = new Map(
      drawn.properties.map(({ rule, field }) => [
        rule.name,
        list.find(({ property }) => property === field.title)?.codes ?? [],
      ]),
    );
    const properties = drawn.properties.map((one) => withCodes(one, codes.get(one.rule.name) ?? []));
    const { id, title } = this.info;
    const source = new DrawnSource(id, title, properties, drawn.guidance, this.decisions, drawn.population);
    const decisionLog = await DecisionLog.open(source, this.reviewer);
    decisionLog.properties = properties;
    // An id without the suggestion lets an unsent decision outlive a training, and a restart.
    const offered = drawn.items.map((item) => {
      return { ...item, id: signatureOf(item.candidates.map(({ rule, textHash }) => [rule.name, textHash])) };
    });
    const items = new Map(offered.map((item) => [item.id, item]));
    this.current = { drawn, items, codes, queue: new Queue(decisionLog, id, { offered, accepted: items }, drawn.name) };
  }

  /** Until the next draw, nothing can be decided. */
  suspend(): void {
    this.current = undefined;
  }

  async page(request: api.PageRequest): Promise<api.ItemPage> {
    return this.ready().queue.page(request);
  }

  /** The codes that the text names, the longest match first. The learner has no say in it. */
  async details(id: string): Promise<api.ItemDetails | undefined> {
    const { items, codes, queue } = this.ready();
    const { candidates: [first] = [], inputs = [] } = items.get(id) ?? {};
    const edited = first && queue.decisionLog.propertyNamed(first.rule.name);
    // A short list is offered whole, and each code keeps its digit.
    if (!edited || (codes.get(edited.rule.name)?.length ?? 0) <= DIGITS) return undefined;
    const text = inputs.map((input) => input.text).join("\n");
    const named = (codes.get(edited.rule.name) ?? []).flatMap(({ name, variants }) => {
      const found = [name, ...variants].filter((word) => wordMatcher(`"${word}"`)?.(text));
      return found.length > 0 ? { name, length: Math.max(...found.map(({ length }) => length)) } : [];
    });
    named.sort((a, b) => b.length - a.length);
    const alternatives = named.map(({ name }) => shown(edited, edited.field.type.list ? [name] : name));
    return { alternatives, neighbours: [] };
  }

  async search(property: string, text: string, limit: number): Promise<api.Matches> {
    const { queue, codes } = this.ready();
    const matches = await queue.search(property, text, limit);
    const listed = codes.get(property) ?? [];
    const isKnown = listed.some(({ name }) => name.toLowerCase() === text.toLowerCase());
    if (listed.length === 0 || isKnown || !/[\p{L}\p{N}]/u.test(text)) return matches;
    const options = [...matches.options, { entry: text, meaning: "Add as a new code", isNew: true }];
    // With nothing else to mean, Enter takes it once it has been shown.
    return { options, first: matches.options.length === 0 ? "sole" : matches.first };
  }

  async check(property: string, entries: string[]): Promise<api.Checked> {
    return this.ready().queue.check(property, entries);
  }

  async decide(decisions: api.Decision[]): Promise<api.DecisionOutcome[]> {
    return this.ready().queue.decide(decisions);
  }

  async progress(): Promise<api.ReviewProgress> {
    const { queue, drawn } = this.ready();
    const progress = await queue.progress();
    return { ...progress, properties: progress.properties.map((own, at) => ({ ...own, ...drawn.accuracies[at] })) };
  }

  private ready(): NonNullable<LiveAudit["current"]> {
    if (this.current) return this.current;
    throw new ExtractorError("The suggestions for the new code list are not ready yet.");
  }
}

function withCodes(edited: EditedProperty, codes: Code[]): EditedProperty {
  const { choices } = edited.field;
  const added = codes.filter(({ name }) => !choices?.some(({ value }) => String(value) === name));
  if (!choices || added.length === 0) return edited;
  const more = added.map((code) => ({ value: code.name, meaning: descriptionOf(code) || undefined }));
  return { ...edited, field: { ...edited.field, choices: [...choices, ...more] } };
}
