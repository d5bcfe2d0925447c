import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { describeStep } from "./aside.js";
import { Card, Neighbours } from "./card.js";
import { actionsOf, perform } from "./commands.js";
import { List, walkList } from "./list.js";
import type { PageState } from "./page-state.js";
import { CommandButton } from "./pieces.js";
import { excerptOf, formatValue } from "./values.js";

/** The items to decide, and their buttons. `ending` stands in for them when there are none. */
export function Work({ state, ending }: { state: PageState; ending: VNode }): VNode {
  const [item] = state.shown;
  useLayoutEffect(() => perform(), []);
  useLayoutEffect(() => void scrollTo({ top: 0 }), [item?.id]);
  return (
    <>
      <section id="work" class="card" tabIndex={-1} aria-label="To decide" onKeyDown={walkList}>
        {!item ? ending : state.isList ? <List state={state} /> : <Card key={item.id} state={state} item={item} />}
        <fieldset class="actions" aria-label="Decide" hidden={state.editing !== undefined}>
          {actionsOf(state).map((command) => (
            <CommandButton key={command.key} command={command} />
          ))}
        </fieldset>
      </section>
      {item && !state.isList && <Neighbours neighbours={state.hints.of(item)?.neighbours} />}
      <p class="spoken" role="status">
        {state.steps[0] && `${describeStep(state.steps[0])}. `}
        {item && `Next: ${excerptOf(item)}. ${item.property}: ${formatValue(item.suggestion)}`}
      </p>
    </>
  );
}
