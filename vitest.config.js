import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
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

const project = (name, files) => ({
  test: { name, ...files, setupFiles: "test/support/setup.ts", testTimeout: 60_000, hookTimeout: 60_000 },
});

export default defineConfig({
  test: {
    globalSetup: "scripts/pages.js",
    maxWorkers: "100%",
    sequence: { sequencer: LongestFirst },
    projects: [
      project("shared", { include: ["test/**/*.test.ts"], exclude: isolated, isolate: false }),
      project("isolated", { include: isolated, isolate: true }),
    ],
  },
});
