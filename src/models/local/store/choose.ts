import { basename } from "node:path";
import { listNames } from "../../../base/suggest.js";
import type { Quantisation } from "../convert/convert.js";

const PREFERRED_QUANTS = ["Q4_K_M", "Q8_0", "Q4_0"];
const PART = /-\d{5}-of-\d{5}(?=\.gguf$)/i;

/** The GGUF file that `selector` (a quant or a file name) names, with its other parts if it is split. */
export function chooseGguf(paths: string[], selector?: string): string[] {
  const files = paths.filter((path) => /\.gguf$/i.test(path) && !/mmproj/i.test(path)).sort();
  if (files.length === 0) return [];
  const wanted = selector ? [selector] : PREFERRED_QUANTS;
  const named = wanted.flatMap((name) => files.filter((path) => isNamed(path, name)));
  const [chosen] = selector ? named : [...named, ...files];
  if (!chosen) throw new Error(`it has no GGUF file for "${selector}", only ${listNames(files)}`);
  return files.filter((path) => path.replace(PART, "") === chosen.replace(PART, ""));
}

function isNamed(path: string, selector: string): boolean {
  const whole = path.replace(PART, "").toLowerCase();
  const wanted = selector.replace(PART, "").toLowerCase();
  const stem = basename(whole, ".gguf");
  return [whole, basename(whole), stem].includes(wanted) || [..."-._"].some((mark) => stem.endsWith(mark + wanted));
}

export function chooseSafetensors(paths: string[]): string[] {
  if (paths.includes("model.safetensors")) return ["model.safetensors"];
  const shards = paths.filter((path) => /^model-\d+-of-\d+\.safetensors$/.test(path)).sort();
  if (shards.length === 0) throw new Error("it holds neither a GGUF file nor model.safetensors");
  return shards;
}

export function chooseQuantisation(selector = "Q8_0"): Quantisation {
  const name = selector.toUpperCase();
  if (name === "Q8_0" || name === "Q4_0") return name;
  throw new Error(`it has no GGUF files, and safetensors are converted to Q8_0 or Q4_0, not "${selector}"`);
}
