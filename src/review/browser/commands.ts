import { counted } from "../../report/format.js";
import { about } from "./api.js";
import type { PageState } from "./page-state.js";
import { formatValue, NO_VALUE } from "./values.js";

/** One thing to do, with its key. The buttons, the legend and the keyboard all read these. */
export interface Command {
  key: string;
  label: string;
  /** Absent while there is nothing to do it to. */
  run?: () => void;
}

/** The buttons under the items. */
export function actionsOf(state: PageState): Command[] {
  const [item] = state.shown;
  const skip = { key: "S", label: state.isList ? "Skip these" : "Skip", run: item && (() => state.skip()) };
  const common = [
    ...(about.isOpenEnded ? [] : [skip]),
    { key: "Z", label: "Take back", run: state.steps[0] && (() => state.takeBack()) },
  ];
  if (state.isList) {
    const ticked = state.shown.filter(({ id }) => state.ticked.has(id));
    const isAll = item !== undefined && ticked.length === state.shown.length;
    const label = `Confirm ${counted(ticked.length, "text")}`;
    return [
      { key: "Enter", label, run: ticked[0] && (() => state.confirm(ticked)) },
      { key: "A", label: isAll ? "Tick none" : "Tick all", run: item && (() => state.tick(state.shown, !isAll)) },
      ...common,
    ];
  }
  const edit = (): void => state.edit({ selection: getSelection()?.toString().trim() ?? "" });
  return [
    { key: "Enter", label: "Confirm", run: item && (() => state.confirm([item])) },
    { key: "E", label: "Other value", run: item && edit },
    { key: "N", label: "No value", run: item && (() => state.choose(item, NO_VALUE)) },
    ...common,
  ];
}

export function alternativesOf(state: PageState): Command[] {
  const [item] = state.shown;
  if (!item || state.isList) return [];
  return (state.hints.of(item)?.alternatives ?? []).map((shown, index) => ({
    key: String(index + 1),
    label: formatValue(shown),
    run: () => state.choose(item, shown),
  }));
}

export function viewSwitchOf(state: PageState): Command {
  return { key: "L", label: state.isList ? "One at a time" : "List", run: () => state.showList(!state.isList) };
}

/** Runs a command, and puts the focus where the next key is a command too. */
export function perform(run?: () => void): void {
  document.getElementById("work")?.focus({ preventScroll: true });
  run?.();
}

/** `active` gives the review, while it is in view. */
export function listenForKeys(active: () => PageState | undefined): void {
  const toFilter = { key: "F", label: "Filter", run: () => document.getElementById("words")?.focus() };
  addEventListener("keydown", (event) => {
    const state = active();
    if (!state || event.ctrlKey || event.metaKey || event.altKey || state.editing || belongsToControl(event)) return;
    const commands = [
      ...actionsOf(state),
      ...alternativesOf(state),
      ...(about.isAudit ? [] : [viewSwitchOf(state), toFilter]),
    ];
    const command = commands.find(({ key }) => key.toLowerCase() === keyOf(event).toLowerCase());
    if (!command) return;
    event.preventDefault();
    // A key that is held down would decide records that nobody has read.
    if (!event.repeat) perform(command.run);
  });
}

/** Where the layout has another sign on a digit or a letter, as French and Russian do, the key's place counts. */
function keyOf({ key, code }: KeyboardEvent): string {
  return /^[a-z\d]+$/i.test(key) ? key : code.replace(/^(Digit|Key)/, "");
}

function belongsToControl({ target, key }: KeyboardEvent): boolean {
  const fields = "input:not([type=checkbox]), textarea";
  return (
    target instanceof Element && target.matches(key === "Enter" ? `${fields}, select, button, summary, a` : fields)
  );
}
