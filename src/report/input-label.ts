import type { Input } from "../extract/values/types.js";

/** An input's name, with the related node or file that it is from. */
export function inputLabel({ name, node }: Pick<Input, "name" | "node">): string {
  return node ? `${name} of ${node}` : name;
}
