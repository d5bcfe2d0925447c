import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/toolkit/*.check.ts"], testTimeout: 240_000, hookTimeout: 240_000, maxWorkers: 2 },
});
