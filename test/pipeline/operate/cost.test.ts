import { expect, it } from "vitest";
import { scratch } from "../../support/cli.js";
import { CodedWorld } from "../../support/coded.js";
import { answerTo, command } from "./operator.js";

const AMOUNT = String.raw`[\d.]+`;
const PARTS = String.raw`${AMOUNT} \(input ${AMOUNT}, cached input ${AMOUNT}, output ${AMOUNT}\)`;
const WITH_RATE = new RegExp(`${PARTS}; at that rate, asking about the learned records would add about ${AMOUNT}`);
const WITH_SAVING = new RegExp(`${PARTS}; learning saves about ${AMOUNT}`);
const printed = async (world, line, io) => (await command(world, line, io)).stdout.replace(/\s+/g, " ");

/** Each request costs 0.0018. */
function pricedWorld(spending = { prices: { input: 1, cachedInput: 0.5, output: 10 } }) {
  const world = new CodedWorld({ config: { spending } });
  world.add("coded", 300, { into: "mode", vagueShare: 0.3 });
  world.add("open", 40, { vagueShare: 0.3 });
  world.useModel(1);
  const complete = world.model.complete.bind(world.model);
  const usage = { inputTokens: 1000, cachedInputTokens: 400, outputTokens: 100 };
  world.model.complete = async (request, signal) => ({ ...(await complete(request, signal)), usage });
  return world.later();
}

it("prints the cost in parts, and what learning saved, from every command", async () => {
  const world = pricedWorld();
  for (const line of ["run", "runs", "status", "eval"]) expect(await printed(world, line), line).toMatch(WITH_RATE);
  const { cwd } = scratch();
  const { usage } = (await command(world, "report --json", { cwd })).json;
  expect(usage).toMatchObject({ costs: { output: expect.any(Number) }, costSaved: expect.any(Number) });
  world.add("more", 40, { vagueShare: 0.3 });
  expect(await printed(world.later(), "preview")).toMatch(WITH_SAVING);
});

it("adds up the month and the runs alike", async () => {
  const world = pricedWorld();
  const first = await world.call();
  world.add("more", 40, { vagueShare: 0.3 });
  const second = await world.later().call();
  const [calls, learned] = [first.usage.modelCalls + second.usage.modelCalls, first.learned + second.learned];
  const [cost, input, cachedInput, output] = [0.0018, 0.0006, 0.0002, 0.001].map((each) =>
    expect.closeTo(each * calls, 8),
  );
  const expected = { cost, costs: { input, cachedInput, output }, costSaved: expect.closeTo(0.0018 * learned, 8) };
  expect((await answerTo(world, "status")).spending).toMatchObject(expected);
  expect(await answerTo(world, "runs")).toMatchObject(expected);
});

it("calls a cost without a price unknown, and names the remedy", async () => {
  const world = pricedWorld({});
  for (const line of ["preview", "run", "runs", "status", "eval"]) {
    expect(await printed(world, line), line).toContain("unknown; set spending.prices");
  }
});
