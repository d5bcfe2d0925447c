import { placeOfKey } from "../../base/config/unknown-keys.js";
import { fileError } from "../../base/files/errors.js";
import { didYouMean } from "../../base/suggest.js";
import type { ToolkitEnvironment } from "./environments.js";
import { isBlank, type Values } from "./template.js";
import type { Fixed } from "./variables.js";

const PYTHON_SCHEDULE = "0 4 * * *";

const ON_FIXED: Record<Fixed["why"], (names: string) => string> = {
  missing: (names) =>
    `Not in your config, so the module holds their defaults: ${names}. Stage again after you add one, or stage ` +
    "with --add-variables to add them all.",
  placeholder: (names) =>
    `${names} are the Python module's unused defaults, so there is no target view. Stage again after you change them.`,
  unsubstitutable: (names) =>
    `The Toolkit cannot substitute a value of several lines, or one that ends in a colon, so the module holds a ` +
    `copy of: ${names}. Stage again after you change it.`,
};

export function adviceOnFixed(fixed: Map<string, Fixed>): string[] {
  return Object.entries(ON_FIXED).flatMap(([reason, sentence]) => {
    const names = [...fixed].flatMap(([name, { why }]) => (why === reason ? [name] : []));
    return names.length > 0 ? [sentence(names.join(", "))] : [];
  });
}

export function adviceOnSetUp(environments: ToolkitEnvironment[], module: string): string[] {
  const selecting = environments.filter(({ isSelected }) => isSelected);
  if (selecting.length === 0) return [`No config selects the module. Add ${module} to environment.selected.`];
  return selecting
    .filter(({ isConfigured }) => !isConfigured)
    .map(
      ({ file }) =>
        `${file} has no variables for the module, and will not build it yet. Stage again with --add-variables, or ` +
        `copy ${module}/default.config.yaml to variables.${module.replaceAll("/", ".")}.`,
    );
}

/** What would otherwise come to light only after a deploy. */
export function adviceOnValues({ file, own, variables }: ToolkitEnvironment, known: string[]): string[] {
  for (const name of own.filter((each) => !known.includes(each) && variables.get(each) !== "")) {
    // Any other name may be a variable for the user's own resources.
    const place = placeOfKey(name);
    const hint = didYouMean(name, known) || (place && ` Did you mean ${place}?`);
    if (hint) throw fileError(file, undefined, `The module has no variable ${name}.${hint} Correct it, or remove it.`);
  }
  if (variables.get("scheduleExpression") !== PYTHON_SCHEDULE) return [];
  return [`${file}: scheduleExpression allows one run of 9 minutes a day. "*/10 * * * *" drains a backlog sooner.`];
}

/** The group limits a run only if the run has a client of its own, and that client is in the group. */
export function adviceOnIdentity(file: string, values: Values, hasGroup: boolean): string[] {
  const textOf = (name: string): string => String(values.get(name));
  const [client, secret] = [textOf("workflowClientId"), textOf("workflowClientSecret")];
  if (/^\$\{IDP_CLIENT_ID\}$/.test(client)) {
    return [
      `${file}: scheduled runs use the client that deploys, with all its rights. Give them their own in ` +
        "workflowClientId and workflowClientSecret.",
    ];
  }
  if (!hasGroup || !isBlank(textOf("extractorGroupSourceId"))) return [];
  const names = [client, secret].flatMap((value) => /^\$\{(\w+)\}$/.exec(value)?.[1] ?? []);
  const where = names.length > 0 ? `, and set ${names.join(" and ")} where you deploy` : "";
  return [
    `${file}: before you deploy, set extractorGroupSourceId to a group that holds the schedule's client${where}.`,
  ];
}
