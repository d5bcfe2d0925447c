import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { PropertyType } from "../../cdf/types.js";
import type { ReviewItem, Shown } from "../types.js";
import { type DraftEditor, useDraft } from "./draft.js";
import { propertyOf } from "./values.js";

interface EditorProps {
  item: ReviewItem;
  selection: string;
  onChoose(shown: Shown): void;
  onCancel(): void;
}

const PROMPTS: Partial<Record<PropertyType["type"], string>> = {
  int32: "A whole number",
  int64: "A whole number",
  float32: "A number",
  float64: "A number",
  date: "A date, such as 2025-03-31",
  timestamp: "A date and time, such as 2025-03-31 14:30",
  json: "JSON. Ctrl+Enter saves.",
};

/** Fits itself to the property's type. The server reads what is typed, and the value that it would save is shown below. */
export function Editor({ item, selection, onChoose, onCancel }: EditorProps): VNode {
  const { type, form, hasOptions } = propertyOf(item);
  const draft = useDraft(item, selection, onChoose);
  const search = type.type === "direct" ? "Search for the link's target" : "Search the values";
  const prompt = hasOptions ? search : (PROMPTS[type.type] ?? "The right value");
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") onCancel();
    // The key that closes the editor is no command for the next item.
    event.stopPropagation();
  };
  return (
    <fieldset class="editor" onKeyDown={onKeyDown}>
      <label for="entry" class="quiet small">
        {prompt}
        {form && ` (${form})`}
        {draft.isList && ". Enter adds an item, and a second Enter saves the list."}
      </label>
      {draft.isList && <Entries draft={draft} />}
      <div class="entry">
        <Entry draft={draft} />
        {draft.isList && !hasOptions && (
          <button type="button" disabled={!draft.typed} onClick={() => draft.enter()}>
            Add
          </button>
        )}
        <button type="button" class="primary" onClick={() => draft.enter({ isFinal: true })}>
          Save
        </button>
        <button type="button" aria-keyshortcuts="Escape" onClick={onCancel}>
          Cancel
        </button>
      </div>
      <p id="problem" class="failure" role="alert">
        {draft.problem}
      </p>
      <Options draft={draft} />
    </fieldset>
  );
}

function Entry({ draft }: { draft: DraftEditor }): VNode {
  const field = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    if (!draft.isJson) field.current?.select();
  }, []);
  const shared = {
    id: "entry",
    ref: field,
    value: draft.typed,
    spellcheck: false,
    "aria-invalid": draft.problem !== undefined,
    "aria-describedby": "problem",
    onInput: () => draft.type(field.current?.value ?? ""),
    onKeyDown(event: KeyboardEvent) {
      const action = event.isComposing ? undefined : actionOf(event, draft, field.current?.value === "");
      if (action) event.preventDefault();
      action?.();
    },
  };
  if (draft.isJson) return <textarea {...shared} rows={8} />;
  return (
    <input
      {...shared}
      type="text"
      autocomplete="off"
      role="combobox"
      aria-expanded={draft.options.length > 0}
      aria-controls="options"
      aria-activedescendant={draft.active === undefined ? undefined : `option-${draft.active}`}
    />
  );
}

function actionOf(event: KeyboardEvent, draft: DraftEditor, isEmpty: boolean): (() => void) | undefined {
  const { key, ctrlKey, metaKey, repeat } = event;
  const last = draft.entries.at(-1);
  if (key === "Enter" && !repeat && (!draft.isJson || ctrlKey || metaKey)) return () => draft.enter();
  if (key === "Backspace" && !repeat && isEmpty && last !== undefined) return () => draft.remove(last);
  if (draft.isJson) return undefined;
  return key === "ArrowDown" || key === "ArrowUp" ? () => draft.move(key === "ArrowDown" ? 1 : -1) : undefined;
}

function Entries({ draft }: { draft: DraftEditor }): VNode {
  const remove = (entry: string): void => {
    draft.remove(entry);
    document.getElementById("entry")?.focus();
  };
  return (
    <div class="entries">
      {draft.entries.map((entry) => (
        <button
          key={entry}
          type="button"
          class="chip removable"
          aria-label={`Remove ${entry}`}
          onClick={() => remove(entry)}
        >
          <bdi>{entry}</bdi>
        </button>
      ))}
    </div>
  );
}

function Options({ draft }: { draft: DraftEditor }): VNode {
  useLayoutEffect(() => {
    document.getElementById(`option-${draft.active}`)?.scrollIntoView({ block: "nearest" });
  }, [draft.active]);
  return (
    <div id="options" role="listbox" aria-label="Matches" tabIndex={-1} onMouseDown={(event) => event.preventDefault()}>
      {draft.options.map((option, index) => (
        <button
          key={option.entry}
          type="button"
          id={`option-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === draft.active}
          onClick={() => draft.enter({ option })}
        >
          <bdi>{option.entry}</bdi> <span class="quiet small">{option.meaning}</span>
        </button>
      ))}
    </div>
  );
}
