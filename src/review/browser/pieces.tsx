import type { VNode } from "preact";
import { MarkedText } from "../../report/browser/marked-text.js";
import { formatShare } from "../../report/format.js";
import { highlighted } from "../../report/highlight.js";
import { inputLabel } from "../../report/input-label.js";
import type { ReviewItem, Shown } from "../types.js";
import { type Command, perform } from "./commands.js";
import { targets } from "./values.js";

export function CommandButton({ command }: { command: Command }): VNode {
  const { key, label, run } = command;
  // The second click of a double click would decide the next record unread.
  const onClick = ({ detail }: MouseEvent): void => perform(detail > 1 && key !== "Z" ? undefined : run);
  return (
    <button type="button" aria-keyshortcuts={key} disabled={!run} onClick={onClick}>
      <span aria-hidden="true" class="key">
        {key}
      </span>
      <bdi>{label}</bdi>
    </button>
  );
}

export function ItemText({ item }: { item: ReviewItem }): VNode {
  const { inputs, property, evidence } = item;
  return (
    <>
      {inputs.map((input) => (
        <p key={input.name} dir="auto">
          {(inputs.length > 1 || input.node) && <span class="input-name">{inputLabel(input)}</span>}
          <MarkedText stretches={highlighted(input, [{ target: property, evidence }])} targets={targets()} />
        </p>
      ))}
    </>
  );
}

export function Value({ shown }: { shown: Shown }): VNode {
  if (shown.entries.length === 0) return <span class="value quiet">no value</span>;
  return (
    <span class="value">
      {shown.entries.map((entry) => (
        <bdi key={entry}>{entry}</bdi>
      ))}
    </span>
  );
}

export function formatConfidence({ confidence }: ReviewItem): string {
  return confidence === undefined ? "not measured" : `${formatShare(confidence)} sure`;
}
