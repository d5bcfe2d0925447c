import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { coreOf } from "./fields.js";
import { payloadSchema } from "./payload.js";
import { configSchema } from "./schema.js";

const OTHER_NAMES_OF_UNIT = /^(uom|convertto|(target|to)?unit(s|id|externalid|ofmeasure(ment)?)?)$/;

/**
 * The keys that hold back writing or spending, or say where to write, with other names that people give them.
 * To ignore a near miss of one would do what its writer meant to prevent.
 */
const GUARDS: Record<string, RegExp | undefined> = {
  "payload.dryRun":
    /^(dry|preview(only|mode)?|readonly|nowrites?|whatif|simulat(e|ion)|(validate|plan)only|skipwrit(es?|ing)|noop)$/,
  "payload.selfTest": /^(test(only|mode|run)|checkonly|selfcheck|healthcheck)$/,
  "payload.maxRuntimeSeconds": /^(max)?(run)?time(limit|out)?(in)?(s|secs?|seconds|minutes|ms)?$|^maxseconds$/,
  "payload.previewLimit": undefined,
  "payload.ExtractionPipelineExtId": /^(extraction)?pipeline(ext|external)?(id)?$/,
  targetView: /^(output|destination)view$/,
  llm: undefined,
  "llm.provider": undefined,
  "llm.model": /^(model(name|id)|deployment(name)?)$/,
  "extraction.properties": /^(extractionproperties|props|fields)$/,
  "extraction.propertiesToExtract": undefined,
  "extraction.aiPropertyMapping": /^(property)?mappings?$/,
  "extraction.evidence": undefined,
  "extraction.redact": /^(mask(ing|ed)?|anonymi[sz]e)$/,
  "extraction.properties.targetProperty": /^target$/,
  "extraction.properties.writeMode": /^(mode|overwrite)$/,
  "extraction.properties.allowedValues": /^(allowed|values|choices|options|enum)$/,
  "extraction.properties.unit": OTHER_NAMES_OF_UNIT,
  "extraction.properties.fields": /^(parts|keys|subproperties|schema)$/,
  "extraction.properties.fields.allowedValues": /^(allowed|values|choices|options|enum)$/,
  "extraction.properties.fields.unit": OTHER_NAMES_OF_UNIT,
  "extraction.properties.protectManualEdits": /^protect|manualedit/,
  "extraction.properties.minAccuracy": /accuracy|^(min)?(confidence|precision|threshold)$|^confidencethreshold$/,
  "extraction.properties.learnFrom": /^(learn(ing)?|train(from|on)?)$/,
  "processing.filters": /^(where|exclude)$/,
  "processing.filters.type": /^(op|operator|not|negate)$/,
  "processing.filters.value": undefined,
  "processing.concurrency": /concurrent/,
  "processing.maxAttempts": /^(max)?(retries|attempts)$/,
  "processing.maxRequestsPerMinute": /(request|call)s?permin|^(max)?rpm$|^ratelimits?$/,
  "processing.maxTokensPerMinute": /tokens?permin|^(max)?tpm$/,
  spending: /^(spend|budget)/,
  "spending.maxModelCallsPerRun": /(call|request)s?per(run|call)|^max(model|llm)?(calls|requests)$/,
  "spending.maxTokensPerRun": /tokens?per(run|call)/,
  "spending.maxModelCallsPerMonth": /(call|request)s?per(month|day)|monthly.*(call|request)/,
  "spending.maxTokensPerMonth": /tokens?per(month|day)|monthly.*token/,
  "spending.maxCostPerRun":
    /(cost|dollar|usd|spend|budget)s?per(run|call)|^max(cost|spend|dollars|usd)$|^cost(limit|cap)$/,
  "spending.maxCostPerMonth": /(cost|dollar|usd|spend|budget)s?per(month|day)|monthly.*(cost|dollar|usd|spend|budget)/,
  "spending.prices": /^(pricing|rates)$/,
  "stateStore.enabled": undefined,
  "stateStore.rawDatabase": /^(rawdb|database)$/,
  "stateStore.rawTable": /^table$/,
  "stateStore.trackTextChanges": undefined,
  "stateStore.resetOnVersionChange": undefined,
};

/** Words with other uses, which point to a guard only in its own section. */
const EVERYDAY = /^(type|value|model|provider|extractionpipelineextid|unit|fields|name|prices|input|output)$/;
/** Words that are often a part of some other name. */
const COMMON_PART = /^(llm|enabled|properties)$/;
/** Guards whose other names are plain enough to count in any section. */
const UNMISTAKABLE = /Per(Minute|Run|Month)$|protectManualEdits$|minAccuracy$/;

/** A key of the config's schema or the payload's. A path has no list indexes. */
export interface SchemaKey {
  path: string;
  section: string;
  /** In lower case, with letters and digits only. */
  word: string;
  field: z.ZodType;
}

export const SCHEMA_KEYS = [...keysIn(configSchema, ""), ...keysIn(payloadSchema, "payload")];
const isShared = ({ word }: SchemaKey): boolean => SCHEMA_KEYS.filter((key) => key.word === word).length > 1;
const isGuard = ({ path }: SchemaKey): boolean => Object.hasOwn(GUARDS, path);

/** The guard that an unknown name in `section` probably stands for. */
export function guardMeantBy(name: string, section: string): SchemaKey | undefined {
  const word = wordOf(name);
  const home = section.startsWith("payload.") ? "payload" : section;
  // Where two sections have a key of one name, the section at hand comes first.
  const known = SCHEMA_KEYS.filter((key) => key.section === home || !EVERYDAY.test(key.word)).sort(
    (a, b) => Number(b.section === home && isShared(b)) - Number(a.section === home && isShared(a)),
  );
  const [nearest] = known
    .filter((key) => isSlip(word, key.word))
    .sort((a, b) => distance(word, a.word) - distance(word, b.word));
  if (nearest && isGuard(nearest)) return nearest;
  if (nearest?.section === section) return undefined;
  const isPart = (guard: SchemaKey): boolean =>
    word.includes(guard.word.replace(/s$/, "")) && !EVERYDAY.test(guard.word) && !COMMON_PART.test(guard.word);
  const isOtherName = (guard: SchemaKey): boolean =>
    (guard.section === section || UNMISTAKABLE.test(guard.path)) && GUARDS[guard.path]?.test(word) === true;
  return known.filter(isGuard).find((guard) => isPart(guard) || isOtherName(guard));
}

/** One wrong letter, two swapped ones, or in a long word two wrong ones. */
function isSlip(given: string, known: string): boolean {
  const edits = Math.abs(given.length - known.length) > 2 ? Number.POSITIVE_INFINITY : distance(given, known);
  const isSwap = (): boolean => [...given].sort().join() === [...known].sort().join();
  return edits <= 1 || (edits === 2 && (known.length >= 8 || isSwap()));
}

function keysIn(schema: z.ZodType, section: string): SchemaKey[] {
  const core = coreOf(schema);
  if (core instanceof z.ZodArray) return keysIn(core.element as z.ZodType, section);
  return Object.entries<z.ZodType>(core instanceof z.ZodObject ? core.shape : {}).flatMap(([name, field]) => {
    const path = section ? `${section}.${name}` : name;
    return [{ path, section, word: wordOf(name), field }, ...keysIn(field, path)];
  });
}

function wordOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\d]/gu, "");
}
