import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import type { Matches, Option, ReviewItem, Shown } from "../types.js";
import { callApi } from "./api.js";
import { propertyOf } from "./values.js";

/** The value being edited. */
interface Draft {
  /** The items of a list, so far. */
  entries: string[];
  typed: string;
  /** What the server makes of the typed text. Only one of these is ever saved. */
  options: Option[];
  /** The place of the option that Enter takes. */
  active?: number;
  problem?: string;
  /** How many entries were refused. */
  refusals: number;
}

export interface DraftEditor extends Draft {
  isJson: boolean;
  /** Items are added one by one. */
  isList: boolean;
  type(typed: string): void;
  move(by: number): void;
  remove(entry: string): void;
  /** Takes an option, by default the active one. It joins a list, unless that `isFinal`; a single value is saved. */
  enter(how?: { option?: Option; isFinal?: boolean }): void;
}

const NO_VALUE = "Give a value, or cancel and choose No value.";

export function useDraft(item: ReviewItem, selection: string, onChoose: (shown: Shown) => void): DraftEditor {
  const { name: property, type, hasOptions } = propertyOf(item);
  const isJson = type.type === "json";
  const isList = type.list === true && !isJson;
  const { entries } = item.suggestion;
  const start = isJson ? indented(entries, type.list) : selection || (hasOptions || isList ? "" : entries.join());
  const [draft, change, enqueue] = useQueuedDraft({
    entries: isList ? entries : [],
    typed: start,
    options: [],
    refusals: 0,
  });

  const search = async (typed: string): Promise<Matches> => {
    const matches = await callApi("search", { property, text: typed.trim() });
    if (typed === draft.typed) change({ options: matches.options, active: matches.first && 0 });
    return matches;
  };
  const refresh = (): void => {
    const { typed } = draft;
    enqueue(async () => void (typed === draft.typed && (await search(typed))));
  };
  const isOpen = useRef(true);
  useLayoutEffect(() => {
    refresh();
    return () => {
      isOpen.current = false;
    };
  }, []);

  /** Enter may come before the options. It then takes only the very thing that was typed. */
  const asTyped = async (typed: string): Promise<string> => {
    if (isJson) requireJson(typed);
    const { options, first, problem = NO_VALUE } = await search(typed);
    if (options[0] && first === "asTyped") return options[0].entry;
    if (first) throw new Error("Press Enter to take the value below.");
    throw new Error(options.length > 0 && typed.trim() ? "Choose one below, with the arrow keys or a click." : problem);
  };

  const enter: DraftEditor["enter"] = ({ option = draft.options[draft.active ?? -1], isFinal } = {}) => {
    const { typed, refusals } = draft;
    if (isList) change({ typed: "", active: undefined, problem: undefined });
    enqueue(async () => {
      // A list must not be saved without an item that was refused meanwhile.
      if (refusals !== draft.refusals) return;
      try {
        const added = option ? [option.entry] : isList && !typed.trim() ? [] : [await asTyped(typed)];
        const checked = await callApi("check", {
          property,
          entries: [...draft.entries, ...added],
          isNew: option?.isNew,
        });
        if ("problem" in checked) throw new Error(checked.problem);
        if (!isList || added.length === 0 || isFinal) return isOpen.current ? onChoose(checked) : undefined;
        change({ entries: checked.entries, problem: undefined });
      } catch (error) {
        if (isList) change({ typed, refusals: refusals + 1 });
        change({ problem: messageOf(error) });
      }
      if (isList) refresh();
    });
  };

  return {
    ...draft,
    isJson,
    isList,
    enter,
    type(typed) {
      change({ typed, active: undefined, problem: undefined });
      refresh();
    },
    move(by) {
      const { length } = draft.options;
      if (length > 0) change({ active: ((draft.active ?? (by > 0 ? -1 : 0)) + by + length) % length });
    },
    remove: (entry) => change({ entries: draft.entries.filter((other) => other !== entry), problem: undefined }),
  };
}

/** Keys arrive faster than replies and renders, so the draft is mutated in place and its requests are queued. */
function useQueuedDraft(first: Draft): [Draft, (change: Partial<Draft>) => void, (work: () => Promise<void>) => void] {
  const [draft] = useState(first);
  const [, redraw] = useState({});
  const last = useRef(Promise.resolve());
  const change = (changes: Partial<Draft>): void => redraw({ ...Object.assign(draft, changes) });
  const enqueue = (work: () => Promise<void>): void => {
    last.current = last.current.then(work).catch((error) => change({ problem: messageOf(error) }));
  };
  return [draft, change, enqueue];
}

function indented(entries: string[], isList = false): string {
  return entries.length === 0
    ? ""
    : JSON.stringify(JSON.parse(isList ? `[${entries.join()}]` : entries.join()), null, 2);
}

function requireJson(text: string): void {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new Error(`This is not JSON: ${messageOf(error)}`);
  }
}
