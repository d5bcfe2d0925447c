import { describe, expect, it } from "vitest";
import { cli, scratch } from "../support/cli.js";
import { World } from "../support/world.js";

const BOMB = [..."bcdefghij"].reduce(
  (yaml, key, index) => `${yaml}${key}: &${key} [${Array(9).fill(`*${"abcdefghi"[index]}`)}]\n`,
  "a: &a [x]\n",
);
const nested = (levels) => `${"[".repeat(levels)}${"]".repeat(levels)}`;

describe.each([
  ["x.View.yaml", ["load", "x.View.yaml"]],
  ["c.yaml", ["load", "--config", "c.yaml"]],
  ["p.yaml", ["stage", ".", "--partitions", "p.yaml"]],
  ["c.yaml", ["stage", ".", "--pipeline-config", "c.yaml"]],
  ["config.dev.yaml", ["stage", "."]],
])("%s in %j", (name, argv) => {
  it.each([
    ["too large", `a: ${"x".repeat(5_000_001)}`, /larger than \d MB/],
    ["mostly empty lines", `${"\n".repeat(600_000)}a: 1`, /lines/],
    ["an alias bomb", BOMB, /aliases/],
    ["full of aliases", `a: &a x\nb: [${Array(6000).fill("*a")}]`, /aliases over 5000/],
    ["an alias of itself", "a: &a {b: *a}", /holds itself/],
    ["deeply nested", `a: ${nested(100_000)}`, /nested over 32/],
  ])("is refused by name when it is %s", async (_, yaml, message) => {
    const { code, stderr } = await cli(argv, scratch({ [name]: yaml }));
    expect([code, stderr.includes(name), stderr]).toEqual([1, true, expect.stringMatching(message)]);
  });
});

it("JSON in a config's string may not be deeper than the config", async () => {
  const filters = `[{"property": "site", "value": ${nested(50_000)}}]`;
  const { message } = await new World({ config: { processing: { filters } } }).call();
  expect(message).toMatch(/^processing.filters: .*nested over 32/);
});

const circular = {};
circular.self = circular;

it.each([
  ["deep", { note: JSON.parse(nested(40)) }, /nested over 32/],
  ["circular", circular, /holds itself/],
  ["long", { note: "x".repeat(1_000_001) }, /larger than 1 MB/],
  ["wide", Object.fromEntries(Array.from({ length: 20_001 }, (_, n) => [`k${n}`, 1])), /over 20000 values/],
])("a %s payload is refused", async (_, payload, message) => {
  expect(await new World().call(payload)).toMatchObject({ status: "failure", message: expect.stringMatching(message) });
});
