import { lookUp } from "../../base/data.js";
import type { Problem } from "../../base/errors.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import { viewName } from "../../cdf/ids.js";
import type { View, ViewId, ViewProperty } from "../../cdf/types.js";

/** Collects what is wrong with a config, so that all of it is reported at once. */
export class Findings {
  readonly problems: Problem[];
  readonly warnings: string[] = [];

  constructor(
    private readonly views: Map<string, View>,
    known: Problem[],
  ) {
    this.problems = [...known];
  }

  refuse(key: string, message: string): undefined {
    if (!this.problems.some((problem) => problem.key === key && problem.message === message))
      this.problems.push({ key, message });
  }

  view(key: string, id: ViewId): View | undefined {
    const view = this.views.get(viewName(id));
    if (!view) {
      return this.refuse(
        key,
        `The view ${viewName(id)} does not exist, or is hidden from this identity. Check its space, externalId and version, and dataModelsAcl READ.`,
      );
    }
    if (view.usedFor === "edge" || view.usedFor === "record")
      return this.refuse(key, `The view ${viewName(id)} is for ${view.usedFor}s. Name a view of nodes.`);
    return view;
  }

  /** A property that holds a value, which a connection does not. */
  storedProperty(key: string, view: View, name: string): ViewProperty | undefined {
    const property = lookUp(view.properties, name);
    if (property?.container) return property;
    const holdsNoValue = `"${name}" is a connection of ${viewName(view)} and holds no value. Name a stored property.`;
    if (property) return this.refuse(key, holdsNoValue);
    const known = Object.keys(view.properties);
    return this.refuse(
      key,
      `The view ${viewName(view)} has no property "${name}".${didYouMean(name, known)} Use one of: ${listNames(known)}.`,
    );
  }
}
