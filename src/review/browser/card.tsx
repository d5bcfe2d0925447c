import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { hueOf } from "../../report/browser/marked-text.js";
import { counted, formatNumber } from "../../report/format.js";
import type { ItemDetails, ReviewItem } from "../types.js";
import { about } from "./api.js";
import { alternativesOf, perform } from "./commands.js";
import { Editor } from "./editor.js";
import type { PageState } from "./page-state.js";
import { CommandButton, formatConfidence, ItemText, Value } from "./pieces.js";
import { propertyOf, targets } from "./values.js";

const MAX_IDS = 3;

/** One item, with all that helps to decide it. */
export function Card({ state, item }: { state: PageState; item: ReviewItem }): VNode {
  const { name, title = name, description, unit } = propertyOf(item);
  const alternatives = alternativesOf(state);
  const closeEditor = (): void => perform(() => state.edit(undefined));
  return (
    <article class={hueOf(targets().indexOf(name))}>
      <header>
        <h2 class="swatch">{title}</h2>
        {description && <p class="quiet">{description}</p>}
      </header>
      <Record item={item} />
      <div class="suggestion">
        <Value shown={item.suggestion} />
        {unit && <span class="quiet">{unit}</span>}
        {!about.isAudit && <span class="origin quiet">{originOf(item)}</span>}
      </div>
      {state.editing ? (
        <Editor
          item={item}
          selection={state.editing.selection}
          onChoose={(shown) => perform(() => state.choose(item, shown))}
          onCancel={closeEditor}
        />
      ) : (
        <fieldset class="alternatives" aria-label="Alternatives">
          {alternatives.map((command) => (
            <CommandButton key={command.key} command={command} />
          ))}
        </fieldset>
      )}
    </article>
  );
}

function Record({ item }: { item: ReviewItem }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const text = box.current;
    const mark = text?.querySelector("mark");
    if (text && mark) text.scrollTop = mark.offsetTop - text.clientHeight / 2;
  }, []);
  const { records, recordCount } = item;
  const named = records.slice(0, MAX_IDS);
  return (
    <div>
      <div class="record" ref={box}>
        <ItemText item={item} />
      </div>
      <p class="quiet small">
        {recordCount > 1 && <strong>{counted(recordCount, "record")} with this text: </strong>}
        {named.join(", ")}
        {recordCount > named.length && ` and ${formatNumber(recordCount - named.length)} more`}
      </p>
    </div>
  );
}

function originOf(item: ReviewItem): string {
  const { source, by, evidence } = item;
  const giver = source === "learned" ? "learned from coded records" : by && `from ${by}`;
  return [formatConfidence(item), giver, evidence.length === 0 && "no words marked"].filter(Boolean).join(" · ");
}

export function Neighbours({ neighbours = [] }: Partial<ItemDetails>): VNode | null {
  if (neighbours.length === 0) return null;
  return (
    <section class="neighbours" aria-labelledby="neighbours">
      <h2 id="neighbours">How people coded the nearest records</h2>
      <ul>
        {neighbours.map(({ id, text, label }) => (
          <li key={id} title={id}>
            <span class="text">{text}</span>
            <Value shown={label} />
          </li>
        ))}
      </ul>
    </section>
  );
}
