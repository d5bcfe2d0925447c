import { existsSync, statfsSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { COMPILED } from "./test/support/compiled.js";
import { filesToIsolate } from "./test/support/isolation.js";

const isolated = filesToIsolate("test");

/** The simulations take longest, so they start first. The short isolated files come last, and even out the workers. */
class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isSimulation = ({ moduleId }) => moduleId.includes("/test/simulation/");
    const rank = (file) => (file.project.config.isolate ? 2 : isSimulation(file) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

const V8_FLAGS = [
  "--min-semi-space-size=64",
  "--max-semi-space-size=64",
  // Node 20 would spend a quarter of its CPU on optimising code that a test soon leaves. Later versions lack the flag.
  ...(process.versions.node.startsWith("20.") ? ["--interrupt-budget=1000000"] : []),
];

/** Scratch files go in memory where there is room, so that no test waits for the disk. */
const MEMORY = "/dev/shm";
const freeBytes = ({ bavail, bsize }) => bavail * bsize;
const hasRoom = existsSync(MEMORY) && freeBytes(statfsSync(MEMORY)) > 2e9;

const project = (name, files) => ({
  test: {
    name,
    ...files,
    setupFiles: "test/support/setup.ts",
    alias: [{ find: /^(\.\.\/)+src\//, replacement: `${COMPILED}/` }],
    server: { deps: { external: [/\.cache\/src-/] } },
    execArgv: V8_FLAGS,
    env: hasRoom ? { TMPDIR: MEMORY } : {},
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

export default defineConfig({
  test: {
    globalSetup: ["scripts/pages.js", "test/support/compiled.js"],
    maxWorkers: "100%",
    sequence: { sequencer: LongestFirst },
    projects: [
      project("shared", { include: ["test/**/*.test.ts"], exclude: isolated, isolate: false }),
      project("isolated", { include: isolated, isolate: true }),
    ],
  },
});
