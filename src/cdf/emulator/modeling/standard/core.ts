import {
  type Concepts,
  DESCRIBED,
  each,
  flag,
  integer,
  jsons,
  link,
  links,
  number,
  oneOf,
  SCHEDULED,
  SOURCED,
  text,
  texts,
  time,
} from "./concept.js";

const described = { parents: DESCRIBED, requires: DESCRIBED };
const sourced = { parents: SOURCED, requires: SOURCED };
const coded = { code: text("Its code in the standard."), standard: text("The standard that defines it.") };
const standardReference = text("Where that standard can be found.");
const annotationEnd = (end: string): Concepts[string]["stored"] => ({
  [`${end}PageNumber`]: integer(),
  ...each(`${end}XMin ${end}XMax ${end}YMin ${end}YMax`, number()),
  [`${end}Text`]: text(),
});

/** `cdf_cdm`, short of 3D. A description is part of a property's definition: a new wording outdates stored answers. */
export const CORE: Concepts = {
  CogniteDescribable: {
    usedFor: "all",
    stored: {
      name: text("What it is called."),
      description: text("What it is, in free text."),
      tags: texts("Short labels to find and group it by."),
      aliases: texts("Other names that it goes by."),
    },
  },
  CogniteSourceable: {
    usedFor: "all",
    stored: {
      sourceId: text("Its id in the system that it came from."),
      sourceContext: text("Where in that system the id applies."),
      source: link("CogniteSourceSystem", "The system that it came from."),
      sourceCreatedTime: time("When it was created there."),
      sourceUpdatedTime: time("When it was last changed there."),
      sourceCreatedUser: text("Who created it there."),
      sourceUpdatedUser: text("Who last changed it there."),
    },
  },
  CogniteSourceSystem: {
    parents: DESCRIBED,
    stored: { version: text("The system's version."), manufacturer: text("Who made it.") },
  },
  CogniteSchedulable: {
    stored: {
      startTime: time("When the work began."),
      endTime: time("When the work ended."),
      scheduledStartTime: time("When the work was planned to begin."),
      scheduledEndTime: time("When the work was planned to end."),
    },
  },
  CogniteVisualizable: { stored: { object3D: link("Cognite3DObject", "Its counterpart in a 3D model.") } },
  CogniteAsset: {
    parents: [...SOURCED, "CogniteVisualizable"],
    requires: DESCRIBED,
    stored: {
      parent: { ...link("CogniteAsset", "The asset directly above it."), identifier: "assetHierarchy_parent" },
      root: { ...link("CogniteAsset", "The asset at the top of its hierarchy."), identifier: "assetHierarchy_root" },
      path: {
        ...links("CogniteAsset", 100, "The assets from the top of its hierarchy down to it."),
        identifier: "assetHierarchy_path",
      },
      pathLastUpdatedTime: {
        ...time("When the path was last worked out."),
        identifier: "assetHierarchy_path_last_updated_time",
      },
      assetClass: link("CogniteAssetClass", "Its class."),
      type: link("CogniteAssetType", "Its type."),
    },
    reverse: {
      files: ["CogniteFile", "assets"],
      children: ["CogniteAsset", "parent"],
      equipment: ["CogniteEquipment", "asset"],
      activities: ["CogniteActivity", "assets"],
      timeSeries: ["CogniteTimeSeries", "assets"],
    },
  },
  CogniteAssetClass: { ...described, stored: coded },
  CogniteAssetType: { ...described, stored: { ...coded, assetClass: link("CogniteAssetClass", "Its class.") } },
  CogniteActivity: {
    parents: SCHEDULED,
    requires: SCHEDULED,
    stored: {
      assets: links("CogniteAsset", 1200, "The assets that the work concerns."),
      equipment: links("CogniteEquipment", 100, "The equipment that the work concerns."),
      timeSeries: links("CogniteTimeSeries", 100, "The time series that the work concerns."),
    },
  },
  CogniteEquipment: {
    ...sourced,
    stored: {
      asset: link("CogniteAsset", "The asset where it is installed."),
      serialNumber: text("The number that its maker gave it."),
      manufacturer: text("Who made it."),
      equipmentType: link("CogniteEquipmentType", "Its type."),
      files: links("CogniteFile", 100, "The files about it."),
    },
    reverse: { activities: ["CogniteActivity", "equipment"], timeSeries: ["CogniteTimeSeries", "equipment"] },
  },
  CogniteEquipmentType: {
    ...described,
    stored: { ...coded, standardReference, equipmentClass: text("The class that the type belongs to.") },
  },
  CogniteFile: {
    ...sourced,
    stored: {
      assets: links("CogniteAsset", 1200, "The assets that it is about."),
      mimeType: text("Its media type."),
      directory: text("Its folder in the system that it came from."),
      isUploaded: { ...flag("Whether CDF has its content."), defaultValue: false },
      uploadedTime: time("When CDF got its content."),
      category: link("CogniteFileCategory", "What kind of document it is."),
    },
    reverse: { equipment: ["CogniteEquipment", "files"] },
  },
  CogniteFileCategory: {
    ...described,
    stored: { ...coded, code: { ...coded.code, nullable: false }, standardReference },
  },
  CogniteTimeSeries: {
    ...sourced,
    stored: {
      isStep: { ...flag("Whether a value holds until the next."), nullable: false, defaultValue: false },
      type: { ...oneOf("string numeric state", "What its values are."), nullable: false, immutable: true },
      sourceUnit: text("Its unit, as the system that it came from writes it."),
      unit: link("CogniteUnit", "Its unit in CDF's catalogue."),
      assets: links("CogniteAsset", 1200, "The assets that it measures."),
      equipment: links("CogniteEquipment", 100, "The equipment that it measures."),
      stateSet: link("CogniteStateSet", "The states that its values stand for."),
    },
    reverse: { activities: ["CogniteActivity", "timeSeries"] },
  },
  CogniteStateSet: { ...sourced, stored: { states: { ...jsons(), nullable: false } } },
  CogniteUnit: { ...described, stored: each("symbol quantity source sourceReference", text()) },
  CogniteAnnotation: {
    ...sourced,
    usedFor: "edge",
    stored: { confidence: number(), status: oneOf("Suggested Approved Rejected") },
  },
  CogniteDiagramAnnotation: {
    parents: ["CogniteAnnotation"],
    requires: [...SOURCED, "CogniteAnnotation"],
    usedFor: "edge",
    stored: { ...annotationEnd("startNode"), ...annotationEnd("endNode") },
  },
};
