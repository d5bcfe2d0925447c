import type { VNode } from "preact";
import type { ColumnChange, Columns } from "../types.js";

interface Props {
  columns: Columns;
  /** The file's. */
  names: string[];
  onChange(change: ColumnChange): void;
}

const SINGLE = [
  ["cost", "Cost"],
  ["asset", "Machine"],
  ["date", "Date"],
] as const;

export function ColumnChoices({ columns, names, onChange }: Props): VNode {
  const choice = (
    label: string,
    value: string | undefined,
    none: string | undefined,
    set: (name: string) => void,
  ): VNode => (
    <label key={label}>
      <span class="quiet small">{label}</span>
      <select value={value ?? ""} onChange={({ currentTarget }) => set(currentTarget.value)}>
        {none && <option value="">{none}</option>}
        {[...new Set([...names, ...(value ? [value] : [])])].map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
  /** One choice for each of a list's columns, and one to add another. */
  const choices = (role: "text" | "coded", label: string): VNode[] =>
    [...columns[role], undefined].map((value, at) =>
      choice(
        at === 0 ? label : `${label} ${at + 1}`,
        value,
        role === "text" && at === 0 ? undefined : "none",
        (name) => {
          const chosen = columns[role].toSpliced(at, 1, ...(name ? [name] : []));
          onChange({ [role]: [...new Set(chosen)] });
        },
      ),
    );
  return (
    <fieldset class="columns" aria-label="Columns">
      {choices("text", "Text")}
      {SINGLE.map(([role, label]) => choice(label, columns[role], "none", (name) => onChange({ [role]: name })))}
      {choices("coded", "Already coded")}
    </fieldset>
  );
}
