import { expect, it } from "vitest";
import { World } from "../support/world.js";

it("makes under 212 CDF requests for each 1,000 records of a backfill, and keeps the model busy", async () => {
  const world = new World();
  world.model.latencyMs = 1000;
  world.putMany(2000);
  const { updated, durationMs } = await world.call();
  expect(updated).toBe(2000);
  expect(world.requests.length / 2).toBeLessThan(212);
  expect(2000 / 32 / (durationMs / 1000)).toBeGreaterThan(0.95);
});
