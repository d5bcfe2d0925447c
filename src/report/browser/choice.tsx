import type { VNode } from "preact";

interface Props {
  label: string;
  /** What choosing nothing is called, where that is allowed. */
  none?: string;
  chosen?: string;
  among: readonly string[];
  choose: (name: string) => void;
}

export function Choice({ label, none, chosen, among, choose }: Props): VNode | null {
  if (among.length === 0) return null;
  return (
    <label class="control">
      <span class="quiet small">{label}</span>
      <select value={chosen ?? ""} onChange={(event) => choose(event.currentTarget.value)}>
        {none && <option value="">{none}</option>}
        {among.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
