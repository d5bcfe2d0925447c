import { expect, it } from "vitest";
import { pricesOf } from "../../src/models/limits/prices.js";
import { World } from "../support/world.js";

const prices = { input: 1, cachedInput: 0.5, output: 10 };

/** Each request costs 0.0006 + 0.0002 + 0.001. */
function worldWith(spending, records = 20) {
  const world = new World({ config: { spending } });
  const complete = world.model.complete.bind(world.model);
  const usage = { inputTokens: 1000, cachedInputTokens: 400, outputTokens: 100 };
  world.model.complete = async (request, signal) => ({ ...(await complete(request, signal)), usage });
  world.putMany(records);
  return world;
}

it("gives the cost in parts, in the preview, the result and the state", async () => {
  const world = worldWith({ prices });
  expect((await world.call({ dryRun: true })).preview.estimate.cost).toBeCloseTo(0.036, 3);
  const costs = { input: 0.012, cachedInput: 0.004, output: 0.02, isListPrice: false };
  expect((await world.call()).usage).toMatchObject({ cachedInputTokens: 8000, cost: 0.036, costs });
  expect(world.metadata()).toMatchObject({ format_version: 2, month_usage: { cost: 0.036 } });
});

it.each([
  ["maxCostPerRun", 5],
  ["maxCostPerMonth", 0],
])("stops at %s", async (key, callsNext) => {
  const world = worldWith({ prices, [key]: 0.008 });
  expect(await world.call()).toMatchObject({ stopReason: "spend_budget", updated: 5, usage: { cost: 0.009 } });
  expect((await world.call()).usage.modelCalls).toBe(callsNext);
});

it("has no cost without a price, and refuses a cap on it", async () => {
  expect((await worldWith({}).call()).usage.cost).toBeNull();
  const refused = await worldWith({ maxCostPerRun: 5 }).call();
  expect(refused).toMatchObject({ status: "failure", usage: { modelCalls: 0 } });
  expect(refused.message).toMatch(/maxCostPerRun.*Set spending.prices/);
});

it.each([
  ["maxCostPerMoth", "maxCostPerMonth"],
  ["maxCost", "maxCostPerRun"],
])("refuses %s as a near miss", async (typed, meant) => {
  const { status, message } = await worldWith({ prices, [typed]: 5 }).call();
  expect([status, message]).toEqual(["failure", expect.stringContaining(meant)]);
});

it.each(["openai/gpt-4.1-mini", "azure/gpt-4.1-mini", "cdf/azure/gpt-4.1-mini"])("knows the price of %s", (name) => {
  const [input, cachedInput, output] = [0.4, 0.1, 1.6].map((price) => expect.closeTo(price));
  expect(pricesOf({}, name)).toEqual({ input, cachedInput, output, isListPrice: true });
});
