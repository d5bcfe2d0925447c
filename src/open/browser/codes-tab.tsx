import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import { hueOf } from "../../report/browser/marked-text.js";
import { counted } from "../../report/format.js";
import type { Code, CodeList, ColumnChange, Status, Survey } from "../types.js";
import { callOpenApi, files } from "./api.js";
import type { AppState } from "./app-state.js";
import { CodeRow, Heads, percent, weightOf } from "./code-rows.js";
import { ColumnChoices } from "./columns.js";
import { Field } from "./field.js";
import { mayReopen, Selection, type Ticked } from "./selection.js";

interface Props {
  app: AppState;
  status: Status;
}

/** What the rows of every list share. */
type RowsOf = (
  code: Code,
  property?: string,
) => { hasCost: boolean; longest: number; isTicked: boolean; onTick(): void };

export function CodesTab({ app, status }: Props): VNode {
  const { survey, edits } = app;
  const [ticked, setTicked] = useState<Ticked[]>([]);
  const hasCost = status.columns.cost !== undefined;
  const all = [...(survey?.coverage?.properties.flatMap(({ codes }) => codes) ?? []), ...(survey?.terms ?? [])];
  const longest = Math.max(0, ...all.map((covered) => weightOf(covered, hasCost)));
  const rowOf: RowsOf = ({ name, variants }, property) => {
    const others = ticked.filter((one) => one.name !== name || one.property !== property);
    const isTicked = others.length < ticked.length;
    const onTick = (): void => setTicked(isTicked ? others : [...ticked, { name, variants, property }]);
    return { hasCost, longest, isTicked, onTick };
  };
  const chooseColumns = (columns: ColumnChange): void => {
    const isOtherText = columns.text !== undefined && String(columns.text) !== String(status.columns.text);
    const warning = "A decision is about one text. Yours will apply again only if you choose these columns again.";
    const hasDecisions = status.decided.some(([, values]) => values.length > 0);
    if (isOtherText && hasDecisions && !confirm(warning)) app.draw();
    else edits.add({ kind: "columns", columns });
  };
  return (
    <main class="codes">
      <section class="card">
        <ColumnChoices columns={status.columns} names={survey?.columns ?? []} onChange={chooseColumns} />
      </section>
      <Summary app={app} status={status} />
      <div class="lists">
        {status.codes.map((group, at) => (
          <Property
            key={at}
            {...{ app, group, at, rowOf, hasCost }}
            onTickAll={() => setTicked(group.codes.map((code) => ({ ...code, property: group.property })))}
          />
        ))}
        {survey && survey.terms.length > 0 && (
          <section class="card rest" aria-labelledby="terms">
            <h2 id="terms">Other frequent terms</h2>
            <p class="quiet small">Tick one to add it, or to merge it.</p>
            <Heads hasCost={hasCost} />
            <ul>
              {survey.terms.map((term) => (
                <CodeRow key={term.name} code={term} covered={term} {...rowOf(term)} />
              ))}
            </ul>
          </section>
        )}
      </div>
      <Selection {...{ app, status, ticked }} onDone={() => setTicked([])} />
    </main>
  );
}

function Summary({ app, status }: Props): VNode {
  const { survey, edits } = app;
  const propose = async (): Promise<void> => {
    const { codes } = status;
    if (codes.length > 0 && !confirm("Replace the whole list with a new one from the file's terms?")) return;
    try {
      const list = await callOpenApi("propose", {});
      const kept = (property: string): string[] =>
        list.find((group) => group.property === property)?.codes.map(({ name }) => name) ?? [];
      const lost = codes.map(({ property, codes: own }) => {
        const gone = own.map(({ name }) => name).filter((name) => !kept(property).includes(name));
        return app.decisionsFor(property, kept(property).length > 0 ? gone : undefined);
      });
      if (mayReopen(lost.reduce((sum, count) => sum + count, 0))) edits.add({ kind: "replace", list });
    } catch (error) {
      edits.refusal = messageOf(error);
      app.draw();
    }
  };
  return (
    <section class="summary">
      <div>
        <h2 class={survey ? (survey.problem ? "failure" : "") : "quiet busy"}>{headlineOf(status, survey)}</h2>
        <p class="quiet">
          {status.codes.length > 0
            ? "Check each property's name. Open a code to rename it and see examples, or tick codes to merge, move or remove them."
            : "For another property, tick the terms that are its codes."}{" "}
          Every edit is saved in {files.config}.{" "}
          <button type="button" class="link" onClick={propose}>
            Propose a new list
          </button>
        </p>
        {survey?.hasLongTexts && status.codes.length > 0 && (
          <p class="quiet">
            These texts are long, so a list from their own terms is rough. Keep only the codes that answer your
            question, choose a column of titles, or run "open" with --model and a new --config.
          </p>
        )}
        {status.hasModel && (
          <p class="warning">
            {files.config} names a language model, which this page never asks. After an edit, the next "open" or
            "extract" asks it about every text again.
          </p>
        )}
      </div>
      <a class="button primary" href="#review">
        Go to Review
      </a>
    </section>
  );
}

function headlineOf({ columns, codes }: Status, survey?: Survey): string {
  if (!survey) return "Reading the texts…";
  const { rows, coverage, problem = "" } = survey;
  if (!coverage)
    return rows > 0 ? `${problem} If ${files.config} is for another file, run "open" with another --config.` : problem;
  const learned = columns.coded.length > 0 ? `The codes of ${columns.coded.join(", ")} are learned from the file` : "";
  if (codes.length === 0) return `${counted(rows, "row")}. ${learned || "There is no code list"}.`;
  const ofCost = columns.cost === undefined ? "" : `, with ${percent(coverage.costShare)} of the cost`;
  return `${counted(rows, "row")}. ${percent(coverage.share)} of the texts name a code${ofCost}.`;
}

interface PropertyProps {
  app: AppState;
  group: CodeList[number];
  at: number;
  hasCost: boolean;
  rowOf: RowsOf;
  onTickAll(): void;
}

function Property({ app, group: { property, codes }, at, hasCost, rowOf, onTickAll }: PropertyProps): VNode {
  const { survey, edits } = app;
  const rename = (name: string): void => {
    const used = Object.values(app.status?.columns ?? {}).flat();
    const column = survey?.columns.find((one) => one.toLowerCase() === name.toLowerCase() && !used.includes(one));
    const question = `The file has a column "${column}". Take its cells as people's codes for this property?`;
    if (column && !confirm(question)) app.draw();
    else edits.add({ kind: "renameProperty", property, name });
  };
  const covered = survey?.coverage?.properties[at];
  const ofCost = covered && hasCost ? `, ${percent(covered.costShare)} of cost` : "";
  return (
    <section class={`card property ${hueOf(at)}`} aria-label={property}>
      <Field value={property} label={`Name of the property ${property}`} onSave={rename} />
      <p class="quiet small">{covered ? `In ${percent(covered.share)} of texts${ofCost}` : "Counting…"}</p>
      <Heads {...{ hasCost, onTickAll }} />
      <ul>
        {codes.map((code, place) => (
          <CodeRow
            // Not the name, so that a renamed code stays open and keeps the focus.
            key={`${place} of ${codes.length}`}
            code={code}
            covered={covered?.codes.find(({ name }) => name === code.name)}
            onChange={(changed) => edits.add({ kind: "change", from: { property, name: code.name }, code: changed })}
            {...rowOf(code, property)}
          />
        ))}
      </ul>
      <Field
        value=""
        label={`Add a code to ${property}`}
        placeholder="+ Add a code"
        onSave={(name) => edits.add({ kind: "add", property, code: { name, variants: [] } })}
      />
    </section>
  );
}
