import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import type { Option, ReviewItem, Shown } from "../types.js";
import { callApi } from "./api.js";
import { propertyOf } from "./values.js";

/** The value being edited. */
interface Draft {
  /** The items of a list, so far. */
  entries: string[];
  typed: string;
  options: Option[];
  /** The place of the option that Enter takes. */
  active?: number;
  problem?: string;
}

export interface DraftEditor extends Draft {
  kind: "options" | "json" | "typed";
  /** Items are added one by one. */
  isList: boolean;
  type(typed: string): void;
  move(by: number): void;
  remove(entry: string): void;
  /** Takes an option, or else what is typed. It joins a list, unless that `isFinal`; a single value is saved. */
  enter(how?: { option?: Option; isFinal?: boolean }): void;
}

export function useDraft(item: ReviewItem, selection: string, onChoose: (shown: Shown) => void): DraftEditor {
  const { name: property, type, hasOptions } = propertyOf(item);
  const kind = type.type === "json" ? "json" : hasOptions || type.type === "boolean" ? "options" : "typed";
  const isList = type.list === true && kind !== "json";
  const [draft, change, enqueue] = useQueuedDraft(firstDraft(item, kind, isList, selection));

  const search = (text: string): void =>
    enqueue(async () => {
      if (kind !== "options" || text !== draft.typed) return;
      const options = await callApi("search", { property, text: text.trim() });
      if (text === draft.typed) change({ options, active: text.trim() && options.length > 0 ? 0 : undefined });
    });
  const isOpen = useRef(true);
  useLayoutEffect(() => {
    search(draft.typed);
    return () => {
      isOpen.current = false;
    };
  }, []);

  const enter: DraftEditor["enter"] = ({ option, isFinal } = {}) => {
    const { typed } = draft;
    if (isList) change({ typed: "", active: undefined });
    enqueue(async () => {
      try {
        const entry = await entryOf(typed, option);
        if (!entry && !isList) throw new Error("Give a value, or cancel and choose No value.");
        const entries = kind === "json" ? jsonEntries(entry) : [...draft.entries, entry].filter(Boolean);
        const checked = await callApi("check", { property, entries });
        if ("problem" in checked) throw new Error(checked.problem);
        if (!isList || !entry || isFinal) return isOpen.current ? onChoose(checked) : undefined;
        change({ entries: checked.entries, active: undefined, problem: undefined });
        search("");
      } catch (error) {
        change({ typed: draft.typed || typed });
        throw error;
      }
    });
  };

  /** Enter may come before the matches of what was typed. */
  const entryOf = async (typed: string, picked?: Option): Promise<string> => {
    const text = typed.trim();
    const option =
      picked ?? (kind === "options" && text ? (await callApi("search", { property, text }))[0] : undefined);
    return option?.entry ?? text;
  };

  return {
    ...draft,
    kind,
    isList,
    enter: (how) => enter({ option: draft.options[draft.active ?? -1], ...how }),
    type(typed) {
      change({ typed, active: undefined, problem: undefined });
      search(typed);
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

function firstDraft({ suggestion }: ReviewItem, kind: DraftEditor["kind"], isList: boolean, selection: string): Draft {
  const { value, entries } = suggestion;
  if (kind === "json") return { entries: [], options: [], typed: value === null ? "" : JSON.stringify(value, null, 2) };
  const typed = selection || (kind === "typed" && !isList ? entries.join("") : "");
  return { entries: isList ? entries : [], options: [], typed };
}

function jsonEntries(text: string): string[] {
  try {
    return [JSON.parse(text)].flat().map((entry) => JSON.stringify(entry));
  } catch (error) {
    throw new Error(`This is not JSON: ${messageOf(error)}`);
  }
}
