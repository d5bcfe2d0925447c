import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatShare } from "../../report/format.js";
import type { Code, Covered, CoveredCode } from "../types.js";
import { Field } from "./field.js";

export const percent = (share: number): string => (share < 0.1 ? `${(share * 100).toFixed(1)}%` : formatShare(share));

interface RowProps {
  code: Code;
  /** Absent until the survey has caught up with an edit. */
  covered?: CoveredCode;
  hasCost: boolean;
  /** The largest share in the list, which gets the longest bar. */
  longest: number;
  isTicked: boolean;
  onTick(): void;
  /** Absent for a term that is not in the list. */
  onChange?(code: Code): void;
}

export const weightOf = ({ share, costShare }: Covered, hasCost: boolean): number => (hasCost ? costShare : share);

export function CodeRow({ code, covered, hasCost, longest, isTicked, onTick, onChange }: RowProps): VNode {
  const [isOpen, setOpen] = useState(false);
  const { name, variants } = code;
  const width = covered ? `${(100 * weightOf(covered, hasCost)) / (longest || 1)}%` : "0";
  return (
    <li class="code">
      <input type="checkbox" aria-label={`Select ${name}`} checked={isTicked} onChange={onTick} />
      <button type="button" class="about" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <svg aria-hidden="true">
          <rect width={width} height="100%" rx="3" />
        </svg>
        <span class="words">
          <bdi>{name}</bdi> <bdi class="quiet small">{variants.join(", ")}</bdi>
        </span>
        <span class="figure">{covered && percent(covered.share)}</span>
        {hasCost && <span class="figure">{covered && percent(covered.costShare)}</span>}
      </button>
      {isOpen && (
        <div class="details">
          {onChange && (
            <>
              <span class="quiet small">Name</span>
              <Field value={name} label={`Name of ${name}`} onSave={(text) => onChange({ name: text, variants })} />
              <span class="quiet small">Other words</span>
              <Field
                value={variants.join(", ")}
                label={`Other words for ${name}`}
                placeholder="With commas between them"
                onSave={(text) => onChange({ name, variants: [text] })}
              />
            </>
          )}
          <ul class="examples small" aria-label={`Examples of ${name}`}>
            {covered?.examples.map((text) => (
              <li key={text} dir="auto">
                {text}
              </li>
            ))}
            {covered?.examples.length === 0 && <li class="quiet">No text has these words.</li>}
          </ul>
        </div>
      )}
    </li>
  );
}

/** `onTickAll` is absent for a list that nobody would take whole. */
export function Heads({ hasCost, onTickAll }: { hasCost: boolean; onTickAll?(): void }): VNode {
  return (
    <p class="heads quiet small">
      {onTickAll && (
        <button type="button" class="link" onClick={onTickAll}>
          Select all
        </button>
      )}
      <span class="figure">texts</span>
      {hasCost && <span class="figure">cost</span>}
    </p>
  );
}
