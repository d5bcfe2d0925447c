import * as z from "zod";
import { isPlainObject } from "../data.js";
import { didYouMean } from "../suggest.js";
import {
  amount,
  flag,
  joinedListOf,
  listOf,
  mapOf,
  name,
  oneOf,
  optional,
  orJsonText,
  prose,
  section,
  wholeNumber,
  withDefault,
} from "./fields.js";

const WRITE_MODES = ["add_new_only", "append", "overwrite"] as const;
export type WriteMode = (typeof WRITE_MODES)[number];

const propertyName = name("a property's identifier");

const spaces = joinedListOf(name("a space's identifier", 43));

const viewId = section({
  space: name("the view's space").describe("The space that the view is defined in."),
  externalId: name("the view's external id").describe("The external id in CDF."),
  version: withDefault(name("the view's version"), "v1").describe("The view's version."),
});

/** The Toolkit module always writes the block, with empty variables where there is no such view. */
const viewIdUnlessBlank = z.preprocess(
  (value) => (isPlainObject(value) && value.space === "" && value.externalId === "" ? undefined : value),
  optional(viewId),
);

export const filter = section({
  type: withDefault(oneOf(["equals", "in", "prefix", "exists", "not_exists"]), "equals").describe(
    "How the property is compared.",
  ),
  property: listOf(propertyName).describe("A property of the view, or a full path such as [node, space]."),
  value: z.json().optional().describe("What it is compared with. A list for in; nothing for exists and not_exists."),
}).superRefine(({ type, value }, context) => {
  const message = filterValueProblem(type, value);
  if (message) context.addIssue({ code: "custom", path: ["value"], message });
});

/** A filter that ignored its value, or had none, would let through records that it was meant to keep out. */
function filterValueProblem(type: string, value: unknown): string | undefined {
  const isBlank = (value ?? "") === "";
  if (type.endsWith("exists")) {
    const isHarmless = isBlank || flag.safeParse(value).data === true;
    return isHarmless ? undefined : `A filter of type ${type} takes no value. Remove it, or choose another type.`;
  }
  if (!isBlank || (value === "" && type !== "prefix")) return undefined;
  return `Missing. A filter of type ${type} needs a value; to find empty properties use not_exists.`;
}

const allowedValues = orJsonText(
  z.union([z.array(z.union([z.string(), z.number()])).min(1), z.record(z.string(), prose.nullable())], {
    error:
      "Give a list, as in [leak, crack], or a map from each value to its meaning. Quote values such as true or null.",
  }),
);

const CSV_TYPES = ["text", "integer", "number", "boolean", "date", "timestamp", "json"] as const;
const csvType = oneOf([...CSV_TYPES, ...CSV_TYPES.map((type) => `${type}[]` as const)]);

const unit = optional(name("a unit's id, such as pressure:bar"));

const part = section({
  name: name("the part's name", 128).describe("Its key in each finding."),
  type: optional(csvType).describe("Default: text, or number with a unit."),
  description: optional(prose).describe("What the model is told about it."),
  allowedValues: optional(allowedValues).describe("A list of values, or a map from each value to its meaning."),
  unit: unit.describe("The unit that quantities are converted to, such as length:millim."),
});

const property = section({
  property: propertyName.describe("The property that the model is asked for."),
  targetProperty: optional(propertyName).describe("Where the value is written. Default: the same property."),
  writeMode: optional(oneOf(WRITE_MODES)).describe(
    "What happens when the target has a value. Default: other people's values stay, and the extractor's follow the text.",
  ),
  description: optional(prose).describe("Replaces the view's description in the prompt."),
  type: optional(csvType).describe("Only for commands that read a CSV, which has no view to say it. Default: text."),
  allowedValues: optional(allowedValues).describe("A list of values, or a map from each value to its meaning."),
  unit: unit.describe("The unit that quantities are converted to, such as pressure:bar. Default: the view's."),
  fields: optional(listOf(z.preprocess((item) => (typeof item === "string" ? { name: item } : item), part))).describe(
    "For a json or json[] target: the parts of each finding.",
  ),
  protectManualEdits: optional(flag).describe(
    "True: leave a target alone once someone has edited it. False: refill what was removed. Default: never put a removed value back.",
  ),
  refreshOwnValues: optional(flag).describe(
    "A changed text or definition replaces or withdraws what the extractor wrote. Default: by the write mode.",
  ),
  learnFrom: optional(
    z.preprocess(
      (value) => flag.safeParse(value).data ?? value,
      z.union([z.boolean(), z.string().min(1)], { error: "Give true, or the property that people have coded." }),
    ),
  ).describe("Learn from people's values: true for those in the target, or the name of another property."),
  minAccuracy: optional(amount(0.5, 0.999)).describe("Write only values that are right this often, and hold the rest."),
  confidenceProperty: optional(propertyName).describe("A float property that gets each written value's confidence."),
  lookup: optional(
    section({
      view: viewId.describe("The view whose nodes can be linked to."),
      matchOn: listOf(propertyName).describe("Text properties of that view, or externalId."),
      spaces: optional(spaces).describe("The spaces that its nodes are in. Default: processing.spaces."),
      offerChoices: withDefault(flag, true).describe("List the view's nodes in the prompt, if there are at most 100."),
    }),
  ).describe("For a direct relation: the view in which tags and codes are looked up."),
});

const extraction = section({
  textProperty: listOf(propertyName).describe(
    "The properties that hold the text, or paths such as operations.description and files.$content.",
  ),
  aiTimestampProperty: optional(propertyName).describe("With append or overwrite: stamped with the answer's time."),
  provenanceProperty: optional(propertyName).describe("A JSON property that says where each written value came from."),
  properties: optional(
    listOf(z.preprocess((item) => (typeof item === "string" ? { property: item } : item), property)),
  ).describe("What to extract. Overrides propertiesToExtract and aiPropertyMapping."),
  propertiesToExtract: optional(listOf(propertyName)).describe(
    "Short form of properties. Empty: all that can be filled.",
  ),
  aiPropertyMapping: optional(mapOf(propertyName)).describe("With propertiesToExtract: a map from property to target."),
  evidence: optional(
    z.preprocess((value) => (value === false ? "off" : value), oneOf(["off", "record", "require"])),
  ).describe("Whether the model quotes the words behind each value. Default: off, or record with provenanceProperty."),
  redact: withDefault(
    z.preprocess(
      (value) => (typeof value === "string" && !/^\s*\[\s*("|]\s*$)/.test(value) ? [value] : value),
      listOf(prose),
    ),
    [],
  ).describe("Masked before a text is hashed or sent: email, phone, or a regular expression in RE2 syntax."),
  decimalSeparator: optional(oneOf([".", ","])).describe('Settles numbers such as "1,500".'),
  dateOrder: optional(oneOf(["DMY", "MDY", "YMD"])).describe('Settles dates such as "03/04/2024" and "24/03/04".'),
  timeZone: optional(name("an IANA time zone")).describe(
    "The zone of timestamps that state none, such as Europe/Oslo. Without it, they are rejected.",
  ),
}).superRefine(({ properties, propertiesToExtract: names = [], aiPropertyMapping = {} }, context) => {
  if (properties?.length || names.length === 0) return;
  // With its mapping misspelt, a property would be written to itself.
  for (const key of Object.keys(aiPropertyMapping).filter((each) => !names.includes(each))) {
    const message = `propertiesToExtract does not list it.${didYouMean(key, names)} List it there, or remove it here.`;
    context.addIssue({ code: "custom", path: ["aiPropertyMapping", key], message });
  }
});

const processing = section({
  spaces: withDefault(spaces, []).describe("The spaces that the records are in. Default: all, which can time out."),
  relationSpaces: withDefault(mapOf(spaces), {}).describe(
    "For a relation in textProperty: the spaces that its nodes and edges are in. Default: as spaces.",
  ),
  batchSize: withDefault(wholeNumber(1, 100), 10).describe("Records between two cursor positions."),
  llmBatchSize: withDefault(wholeNumber(1, 50), 1).describe("Records in one prompt."),
  filters: withDefault(joinedListOf(filter), []).describe("Only nodes that match all of these are read."),
  concurrency: withDefault(wholeNumber(1, 512), 32).describe("The most model requests at once."),
  changeFeed: withDefault(oneOf(["watermark", "sync"]), "watermark").describe("How changed nodes are found."),
  syncMode: optional(oneOf(["twoPhase", "onePhase"])).describe(
    "The mode of the sync feed. Default: twoPhase, or onePhase where CDF refuses that.",
  ),
  lagSeconds: withDefault(wholeNumber(0, 86_400), 120).describe("How late a write may become visible in CDF."),
  maxAttempts: withDefault(wholeNumber(1, 100), 5).describe("Failed attempts before a record is parked."),
  modelTimeoutSeconds: withDefault(amount(0.1, 3600), 90).describe("The time limit of one model request."),
  maxPromptCharacters: withDefault(wholeNumber(200, 1_000_000), 16_000).describe("The most record text in one prompt."),
  maxRequestsPerMinute: optional(wholeNumber(1)).describe("Paces model requests."),
  maxTokensPerMinute: optional(wholeNumber(1)).describe("Paces model requests by their tokens."),
});

const money = amount(0, 1_000_000_000);

const prices = section({
  input: money.describe("The price of a million input tokens."),
  cachedInput: optional(money).describe("The price of a million cached input tokens. Default: as input."),
  output: money.describe("The price of a million output tokens."),
});

export const MONTHLY_CAPS = ["maxModelCallsPerMonth", "maxTokensPerMonth", "maxCostPerMonth"] as const;

const spending = section({
  prices: optional(orJsonText(prices)).describe("Default: the model's list prices in US dollars, where known."),
  maxCostPerRun: optional(money).describe("The most that one run may cost."),
  maxCostPerMonth: optional(money).describe("The most that a calendar month may cost."),
  maxModelCallsPerRun: optional(wholeNumber(0)).describe("The most model requests in one run."),
  maxTokensPerRun: optional(wholeNumber(0)).describe("The most tokens in one run."),
  maxModelCallsPerMonth: optional(wholeNumber(0)).describe("The most model requests in a calendar month."),
  maxTokensPerMonth: optional(wholeNumber(0)).describe("The most tokens in a calendar month."),
});

const prompt = section({
  customInstructions: optional(prose).describe("Added to the built-in instructions."),
  template: optional(prose).describe("Replaces the prompt. Placeholders: {text}, {properties}, {custom_instructions}."),
  examples: withDefault(
    listOf(
      section({
        text: z
          .union([prose, z.record(z.string(), prose)], {
            error: "Give a text, or a map from each input to its text.",
          })
          .describe("A text, or a map from each text property to its text."),
        values: withDefault(mapOf(z.json()), {}).describe("The right value of each property for this text."),
      }),
    ),
    [],
  ).describe("Texts with their right values, shown to the model."),
});

const stateStore = section({
  enabled: withDefault(flag, true).describe("Without the store, every run starts from nothing."),
  rawDatabase: withDefault(name("a RAW database's name", 32), "ai_extractor_state").describe(
    "The RAW database. It is created when missing.",
  ),
  // RAW allows 64 characters, and the longest suffix is "_failures".
  rawTable: withDefault(name("a RAW table's name", 55), "extraction_state").describe("One table for each pipeline."),
  configVersion: optional(name("a version label")).describe("Changing it resets the state."),
  trackTextChanges: withDefault(flag, true).describe("Ask again when a text changes."),
  forceRerun: withDefault(flag, false).describe("Start over whenever the last full run is complete."),
  resetOnVersionChange: withDefault(flag, true).describe("Whether a changed configVersion resets the state."),
  onDefinitionChange: withDefault(oneOf(["warn", "reextract"]), "warn").describe(
    "What a changed prompt, model, description or type does to existing answers.",
  ),
  onUnavailable: withDefault(oneOf(["fail", "continue"]), "fail").describe(
    "What a run does when RAW cannot be reached.",
  ),
  historyLimit: withDefault(wholeNumber(1, 9_000), 1000).describe("How many runs the history keeps."),
});

const alerts = section({
  maxFailedShare: optional(amount(0, 1)).describe("Of the records that a run processed."),
  maxEmptyShare: optional(amount(0, 1)).describe("Of the records that the model answered: those with no value at all."),
  maxBacklogAgeMinutes: optional(amount(0, 10_000_000)).describe("The age of the oldest change that a run left."),
});

const column = name("a column's name");

const report = section({
  sum: optional(column).describe("A column of numbers to add up, such as a cost. The default for --sum."),
  split: optional(column).describe("A column to split the chart by. The default for --split."),
  over: optional(column).describe("A column of dates, for the trend. The default for --over."),
  columns: withDefault(listOf(column), []).describe("More columns to carry."),
});

const llm = section({
  provider: optional(oneOf(["openai", "azure", "cdf", "local", "agent", "none"])).describe(
    "Default: the Atlas AI agent. With none, only what was learned answers.",
  ),
  model: optional(name("a model's name", 1024)).describe("For Azure, the deployment; for local, a hub name or a file."),
  reasoningEffort: optional(oneOf(["none", "minimal", "low", "medium", "high", "xhigh"])).describe(
    "For openai, azure and cdf. Default: none, for a model that refuses a temperature otherwise.",
  ),
});

export const configSchema = section({
  agent: optional(
    section({ externalId: optional(name("the agent's external id")).describe("The external id in CDF.") }),
  ).describe("An Atlas AI agent."),
  llm: optional(llm).describe("A model, in place of the agent. Its address and key come from the environment."),
  view: viewId.describe("The view that holds the text."),
  targetView: viewIdUnlessBlank.describe("The view that is written to. Default: the same view."),
  extraction: extraction.describe("The text to read, and the properties to fill from it."),
  processing: withDefault(processing, {}).describe("Which nodes are read, and how fast."),
  spending: withDefault(spending, {}).describe("Caps for one run, and for a calendar month in UTC."),
  prompt: withDefault(prompt, {}).describe("What the model is told."),
  stateStore: withDefault(stateStore, {}).describe(
    "Where the cursor, the answers and the failures are kept, and when they stop counting.",
  ),
  alerts: withDefault(alerts, {}).describe("Thresholds past which a run is reported as a failure."),
  report: withDefault(report, {}).describe("The other columns that a report or an export carries."),
});

export type Config = z.output<typeof configSchema>;
export type PropertyConfig = z.output<typeof property>;
export type PartConfig = z.output<typeof part>;
export type FilterConfig = z.output<typeof filter>;
