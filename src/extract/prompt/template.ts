import { didYouMean } from "../../base/suggest.js";

const PLACEHOLDERS = ["text", "properties", "custom_instructions"] as const;
type Placeholder = (typeof PLACEHOLDERS)[number];

/** As in Python's `str.format`: a doubled brace, a placeholder, or a brace that is neither. */
const TOKEN = /\{\{|\}\}|\{(\w+)\}|[{}]/g;

export function templateProblems(template: string): string[] {
  const tokens = [...template.matchAll(TOKEN)];
  const problems = tokens.flatMap(([token, name]) => {
    if (token.length === 1) return ["A brace stands alone. Write {{ and }} for literal braces."];
    if (name === undefined || PLACEHOLDERS.some((known) => known === name)) return [];
    const remedy = "Use {text}, {properties} or {custom_instructions}, or double the braces.";
    return [`Unknown placeholder ${token}. ${remedy}${didYouMean(name, PLACEHOLDERS)}`];
  });
  if (!tokens.some(([, name]) => name === "text")) {
    problems.push("There is no {text}, so the model would never see a record. Add it where the text belongs.");
  }
  return [...new Set(problems)];
}

/** One pass over the template alone, so braces in what is filled in stay as they are. */
export function fillTemplate(template: string, values: Record<Placeholder, string>): string {
  return template.replace(TOKEN, (token, name?: string) => {
    if (name === undefined) return token.charAt(0);
    return Object.hasOwn(values, name) ? values[name as Placeholder] : token;
  });
}
