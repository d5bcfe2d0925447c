import type { VNode } from "preact";
import { counted, formatNumber } from "../../report/format.js";
import type { ItemFilter } from "../types.js";
import { perform, viewSwitchOf } from "./commands.js";
import type { PageState } from "./page-state.js";
import { CommandButton } from "./pieces.js";
import { targets } from "./values.js";

const MAX_VALUES = 200;

/** On a closed list an arrow or a letter would pick at once. An arrow opens it, and a letter is the page's command. */
function keepChoice(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey } = event;
  const isArrow = key.startsWith("Arrow");
  if (!(target instanceof HTMLSelectElement) || ctrlKey || metaKey || !(isArrow || /^\S$/u.test(key))) return;
  event.preventDefault();
  if (isArrow) target.showPicker();
}

export function Filters({ state }: { state: PageState }): VNode {
  const { filter, values, matching, unsearched } = state.loader;
  const narrow = (change: ItemFilter): void => state.filterBy({ ...filter, ...change });
  const pick = (change: ItemFilter): void => perform(() => narrow(change));
  const listed = values.slice(0, MAX_VALUES);
  if (filter.value && !listed.some(({ entry }) => entry === filter.value))
    listed.push({ entry: filter.value, count: 0 });
  const leave = (event: KeyboardEvent): void => {
    if (event.key !== "Escape" && !(event.key === "Enter" && event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    perform();
  };
  return (
    <search class="filters" onKeyDown={leave}>
      {targets().length > 1 && (
        <select
          aria-label="Property"
          value={filter.property ?? ""}
          onKeyDown={keepChoice}
          onChange={(event) => pick({ property: event.currentTarget.value || undefined, value: undefined })}
        >
          <option value="">All properties</option>
          {targets().map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      <select
        aria-label="Suggested value"
        value={filter.value ?? ""}
        onKeyDown={keepChoice}
        onChange={(event) => pick({ value: event.currentTarget.value || undefined })}
      >
        <option value="">All values</option>
        {listed.map(({ entry, count }) => (
          <option key={entry} value={entry}>{`${entry} (${formatNumber(count)})`}</option>
        ))}
      </select>
      <input
        id="words"
        type="search"
        aria-label="Words in the text"
        aria-keyshortcuts="F"
        placeholder="Words in the text"
        value={filter.text ?? ""}
        onInput={(event) => narrow({ text: event.currentTarget.value || undefined })}
      />
      {Object.values(filter).some(Boolean) && (
        <span class="quiet small">
          {matching !== undefined && `${counted(matching, "text")} `}
          {unsearched > 0 && `so far, ${formatNumber(unsearched)} still to search `}
          <button type="button" class="link" onClick={() => perform(() => state.filterBy({}))}>
            Clear
          </button>
        </span>
      )}
      <CommandButton command={viewSwitchOf(state)} />
    </search>
  );
}
