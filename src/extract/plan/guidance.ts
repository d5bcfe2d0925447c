import type { Config } from "../../base/config/schema.js";
import { templateProblems } from "../prompt/template.js";
import { redactionProblems } from "../values/redact.js";
import type { Guidance } from "../values/types.js";
import type { Findings } from "./findings.js";

export function guidanceOf({ extraction, prompt, processing }: Config, findings: Findings): Guidance {
  for (const message of prompt.template ? templateProblems(prompt.template) : [])
    findings.refuse("prompt.template", message);
  for (const { index, message } of redactionProblems(extraction.redact))
    findings.refuse(`extraction.redact[${index}]`, message);
  if (extraction.timeZone && !isTimeZone(extraction.timeZone)) {
    const message = `"${extraction.timeZone}" is no time zone. Give an IANA name such as Europe/Oslo.`;
    findings.refuse("extraction.timeZone", message);
  }
  if (prompt.template && processing.llmBatchSize > 1) {
    findings.warnings.push("prompt.template takes one record a prompt, so processing.llmBatchSize is ignored.");
  }
  return {
    customInstructions: prompt.customInstructions,
    template: prompt.template,
    examples: prompt.examples,
    evidence: extraction.evidence ?? (extraction.provenanceProperty ? "record" : "off"),
    labelInputs: new Set(extraction.textProperty).size > 1,
    decimalSeparator: extraction.decimalSeparator,
    dateOrder: extraction.dateOrder,
    timeZone: extraction.timeZone,
    maxPromptCharacters: processing.maxPromptCharacters,
  };
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}
