import type { VNode } from "preact";
import { counted } from "../../report/format.js";
import type { Code, CodeName, Edit, Status } from "../types.js";
import type { AppState } from "./app-state.js";

/** A ticked code, or with no `property` a term that is not in the list. */
export type Ticked = Code & { property?: string };

interface Props {
  app: AppState;
  status: Status;
  ticked: Ticked[];
  onDone(): void;
}

/** Asks first where an edit puts decided texts back into the queue. */
export function mayReopen(count: number): boolean {
  return count === 0 || confirm(`This takes back ${counted(count, "decision")}. Their texts come up again in Review.`);
}

/** What can be done with the ticked codes and terms. */
export function Selection({ app, status, ticked, onDone }: Props): VNode | null {
  if (ticked.length === 0) return null;
  const codes = ticked.flatMap(({ property, name }): CodeName[] =>
    property === undefined ? [] : [{ property, name }],
  );
  const terms = ticked.filter(({ property }) => property === undefined);
  const [into] = codes;
  const action = (label: string, edits: Edit[], keptIn?: string): VNode => {
    const leaving = codes.filter(({ property }) => property !== keptIn);
    const run = (): void => {
      if (!mayReopen(leaving.reduce((sum, { property, name }) => sum + app.decisionsFor(property, [name]), 0))) return;
      app.edits.add(...edits);
      onDone();
    };
    return (
      <button key={label} type="button" onClick={run}>
        {label}
      </button>
    );
  };
  const additions = (property: string): Edit[] => terms.map((code) => ({ kind: "add", property, code }));
  const moves = (property: string): Edit[] => {
    const moved = codes.filter((code) => code.property !== property);
    return [...(moved.length > 0 ? [{ kind: "move", codes: moved, property } as const] : []), ...additions(property)];
  };
  const properties = status.codes.map(({ property }) => property);
  const verb = into ? "Move" : "Add";
  return (
    <fieldset class="selection" aria-label="The selected codes">
      <strong>{ticked.length} selected</strong>
      {into &&
        ticked.length > 1 &&
        action(
          `Merge into ${into.name}`,
          [{ kind: "merge", codes, into, words: terms.flatMap(wordsOf) }],
          into.property,
        )}
      {properties
        .filter((property) => moves(property).length > 0)
        .map((property) => action(`${verb} to ${property}`, moves(property), property))}
      {action(`${verb} to a new property`, moves(freeName([...properties, ...(app.survey?.columns ?? [])])))}
      {into && action("Remove", [{ kind: "remove", codes }])}
      <button type="button" class="link" onClick={onDone}>
        Cancel
      </button>
    </fieldset>
  );
}

const wordsOf = ({ name, variants }: Code): string[] => [name, ...variants];

function freeName(taken: string[]): string {
  let number = 1;
  while (taken.includes(`group${number}`)) number++;
  return `group${number}`;
}
