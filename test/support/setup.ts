import { afterAll, afterEach, expect } from "vitest";
import { guardNetwork, isLoopback } from "./network-guard.js";

// A proxy on loopback would carry a request past the guard.
for (const name of Object.keys(process.env)) if (/^(https?|all)_proxy$/i.test(name)) delete process.env[name];

// This file runs before each test file. The guard is set once, and lasts as long as the process.
globalThis.networkGuard ??= guardNetwork(isLoopback);

function expectNothingRefused() {
  expect(globalThis.networkGuard.refused.splice(0), "Hosts other than loopback that were tried").toEqual([]);
}
afterEach(expectNothingRefused);
afterAll(expectNothingRefused);
