export const SPACE = "plant";
export const viewId = (externalId) => ({ space: SPACE, externalId, version: "v1" });

export const text = { type: { type: "text" } };
export const textList = { type: { type: "text", list: true } };

export const WORK_ORDER = {
  description: { ...text, description: "What the work order says" },
  longText: text,
  site: text,
  discipline: {
    type: { type: "enum", values: { mechanical: {}, electrical: {}, unknown: {} }, unknownValue: "unknown" },
    description: "The trade that does the work",
  },
  component: { ...text, description: "The part that is worked on" },
  tags: { ...textList, description: "Keywords" },
  priority: { type: { type: "int32" }, description: "1 is the most urgent" },
  isLeak: { type: { type: "boolean" } },
  processedAt: { type: { type: "timestamp" } },
  provenance: { type: { type: "json" } },
};

/** Creates or extends a container, and a view of all its properties with the same name. */
export function defineView(project, externalId, properties) {
  const container = { space: SPACE, externalId };
  const mapped = Object.entries(properties).map(([name, { description }]) => [
    name,
    { container: { type: "container", ...container }, containerPropertyIdentifier: name, description },
  ]);
  project.api("POST", "/models/spaces", { items: [{ space: SPACE }] });
  project.api("POST", "/models/containers", { items: [{ ...container, properties }] });
  project.api("POST", "/models/views", { items: [{ ...viewId(externalId), properties: Object.fromEntries(mapped) }] });
}
