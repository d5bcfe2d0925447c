/**
 * The layers of src/, from the top. A folder imports only from the layers below its own, so folders on one line do not
 * know each other. docs/contributing/architecture.md says what they do.
 */
const LAYERS = [
  ["cli"],
  ["library", "open"],
  ["cdf/emulator", "cdf/toolkit"],
  ["review", "eval", "pipeline", "table"],
  ["report"],
  ["table/formats"],
  ["run"],
  ["dataset"],
  ["learn"],
  ["dataset/training"],
  ["extract"],
  ["models"],
  ["cdf"],
  ["base"],
];
const FOLDERS = LAYERS.flat();

/** The files of a folder, less those of the subfolders that have a layer of their own. */
function filesOf(folder) {
  const apart = FOLDERS.filter((other) => other.startsWith(`${folder}/`));
  return `^src/${apart.map((other) => `(?!${other}/)`).join("")}${folder}/`;
}

const rules = [
  ...LAYERS.flatMap((layer, index) =>
    layer.map((folder) => ({
      name: "imports-go-down",
      comment: "Move what is needed to a lower folder, or pass it in. The order is in .dependency-cruiser.js.",
      from: { path: filesOf(folder) },
      to: {
        path: LAYERS.slice(0, index + 1)
          .flat()
          .filter((other) => other !== folder)
          .map(filesOf),
      },
    })),
  ).slice(1),
  {
    name: "any-dataset",
    comment: "Review, report, eval and learning work on a Dataset, and do not call CDF.",
    from: { path: "^src/(review|report|eval|learn|dataset)/" },
    to: { path: "^src/cdf/", pathNot: "^src/cdf/(types|ids)\\.ts$" },
  },
  {
    name: "folder-has-a-place",
    comment: "Add the new folder to the list in .dependency-cruiser.js, and to docs/contributing/architecture.md.",
    from: { path: "^(src|functions)/" },
    to: { path: "^src/", pathNot: FOLDERS.map(filesOf) },
  },
  {
    name: "src-stands-alone",
    comment: "src/ imports only itself and packages.",
    from: { path: "^src/" },
    to: { path: "^(functions|scripts|test)/" },
  },
  {
    name: "no-cycles",
    comment: "Imports of types count too. Move what both files need into a third.",
    from: {},
    to: { circular: true },
  },
  {
    name: "lean-function",
    comment: "The function's bundle holds nothing of the command line, the local project or the local model.",
    from: { path: "^functions/fn_ai_property_extractor/main\\.ts$" },
    to: {
      path: "^src/(cli|cdf/emulator|models/local)/|node_modules/(commander|libsql|node-llama-cpp)/",
      reachable: true,
    },
  },
  {
    name: "imports-resolve",
    comment: "The other rules cannot see past an import that is not found.",
    from: {},
    to: { couldNotResolve: true },
  },
];

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    // TypeScript 7 has no JavaScript API to parse with.
    parser: "swc",
    // Its swc cannot parse JSX. tsconfig.browser.json keeps those files from importing anything that needs Node.
    exclude: { path: "\\.tsx$" },
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
