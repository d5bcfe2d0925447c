import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "scripts/pages.js",
    include: ["test/**/*.browser.ts"],
    // A passing test never waits these out, and a busy machine may need them.
    expect: { poll: { timeout: 60_000 } },
    testTimeout: 300_000,
    hookTimeout: 60_000,
  },
});
