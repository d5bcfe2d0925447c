import { type Concepts, each, integer, json, link, number, SCHEDULED, text, texts } from "./concept.js";

const status = text("How far it has come.");
const mainAsset = link("CogniteAsset", "The asset that it chiefly concerns.");
const maintenanceOrder = link("CogniteMaintenanceOrder", "The order that it belongs to.");
const ranked = {
  type: text("The code of its kind."),
  status,
  priority: integer("How urgent it is. 0 is the most urgent."),
  priorityDescription: text("Its priority in words."),
};

/** By space: the process industries model, and what modules use of the other system spaces. */
export const EXTENSIONS: Record<string, Concepts> = {
  cdf_idm: {
    CogniteMaintenanceOrder: {
      parents: ["CogniteActivity"],
      stored: { ...ranked, mainAsset },
      reverse: { operations: ["CogniteOperation", "maintenanceOrder"] },
    },
    CogniteOperation: {
      parents: ["CogniteActivity"],
      stored: {
        maintenanceOrder,
        mainAsset,
        phase: text("The phase of the order's work that it is part of."),
        status,
        sequence: integer("Its place among the order's operations."),
        mainDiscipline: text("The trade that does most of it."),
        numberOfMainDiscipline: integer("How many people of that trade it takes."),
        personHours: number("How many hours of work it takes."),
      },
    },
    CogniteNotification: {
      parents: SCHEDULED,
      stored: { ...ranked, maintenanceOrder, asset: link("CogniteAsset", "The asset that it is about.") },
    },
  },
  cdf_extraction_extensions: {
    CogniteExtractorData: { stored: { extractedData: json() } },
    CogniteExtractorFile: { parents: ["CogniteFile", "CogniteExtractorData"] },
    CogniteExtractorTimeSeries: { parents: ["CogniteTimeSeries", "CogniteExtractorData"] },
  },
  cdf_apps_shared: { CDF_User: { stored: each("name email", text()) } },
  cdf_core: { Describable: { usedFor: "all", stored: { ...each("title description", text()), labels: texts() } } },
};
