import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** Packages that are slow to load and that many commands do without. Each is loaded at its first use. */
export const packages = {
  cognite: (): typeof import("@cognite/sdk") => require("@cognite/sdk"),
  prices: (): typeof import("@pydantic/genai-prices") => require("@pydantic/genai-prices"),
  re2: (): typeof import("re2js") => require("re2js"),
};
