import type { ComponentChildren, VNode } from "preact";
import type { Stretch } from "../page-data.js";
import { hitsIn } from "../search.js";

export const HUES = 7;

/** The class that sets `--hue` for the property or series in that place. */
export const hueOf = (place: number): string => `hue-${place % HUES}`;

/** A text with the hits of a search marked. `text` may be the stretch of a longer one that starts at `offset`. */
export function withHits(text: string, hits: [number, number][], offset = 0): ComponentChildren {
  const cuts = [0, ...hits.flat().map((at) => Math.max(0, at - offset)), text.length];
  return cuts.slice(1).map((end, index) => {
    const piece = text.slice(cuts[index], end);
    return index % 2 === 1 && piece ? (
      <strong key={index} class="hit">
        {piece}
      </strong>
    ) : (
      piece
    );
  });
}

interface Props {
  stretches: Stretch[];
  targets: string[];
  search?: string;
}

/** A text with its evidence marked. Each quote has its property's colour, and ends in its name. */
export function MarkedText({ stretches, targets, search = "" }: Props): VNode {
  const hits = hitsIn(stretches.map(([text]) => text).join(""), search);
  let offset = 0;
  const parts = stretches.map(([plain, ...supported], index) => {
    const text = withHits(plain, hits, offset);
    offset += plain.length;
    const [first] = supported;
    if (first === undefined) return text;
    const continuing = stretches[index + 1]?.slice(1) ?? [];
    const ending = supported.filter((target) => !continuing.includes(target)).join(", ");
    return (
      <mark key={index} class={hueOf(targets.indexOf(first))} data-supports={ending || undefined}>
        {text}
      </mark>
    );
  });
  return <span class="text">{parts}</span>;
}
