import type { VNode } from "preact";
import { counted } from "../../report/format.js";
import type { ReviewItem } from "../types.js";
import { perform } from "./commands.js";
import type { PageState } from "./page-state.js";
import { formatConfidence, ItemText, Value } from "./pieces.js";
import { excerptOf, targets } from "./values.js";

export function List({ state }: { state: PageState }): VNode {
  return (
    <ul class="list" aria-label="Suggestions">
      {state.shown.map((item) => (
        <Row key={item.id} state={state} item={item} />
      ))}
    </ul>
  );
}

function Row({ state, item }: { state: PageState; item: ReviewItem }): VNode {
  const { id, property, recordCount, suggestion } = item;
  const facts = [
    targets().length > 1 && property,
    formatConfidence(item),
    recordCount > 1 && counted(recordCount, "record"),
  ];
  const open = (): void => state.showList(false, [item]);
  return (
    <li>
      <label>
        <input
          type="checkbox"
          checked={state.ticked.has(id)}
          onChange={(event) => state.tick([item], event.currentTarget.checked)}
        />
        <div class="words">
          <ItemText item={item} />
        </div>
        <div>
          <Value shown={suggestion} />
          <p class="quiet small">{facts.filter(Boolean).join(" · ")}</p>
        </div>
      </label>
      <button type="button" class="link" aria-label={`Open ${excerptOf(item)}`} onClick={() => perform(open)}>
        Open
      </button>
    </li>
  );
}

/** The arrow keys walk the ticks. */
export function walkList(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = [...document.querySelectorAll(".list li")];
  if (!step || rows.length === 0) return;
  event.preventDefault();
  const place = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, place + step)]?.querySelector("input")?.focus();
}
