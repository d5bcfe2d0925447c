import { ExtractorError } from "./errors.js";

export function splitCondition(text: string): [name: string, value: string] {
  const [, name, given] = /^\s*([^=]+?)\s*=(.*)$/s.exec(text) ?? [];
  if (name === undefined || given === undefined) {
    throw new ExtractorError(`--where ${text} is not PROP=VALUE. Give one such as --where discipline=Other.`);
  }
  return [name, given];
}
