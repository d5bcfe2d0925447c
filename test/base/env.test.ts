import { describe, expect, it } from "vitest";
import { parseEnv } from "../../src/base/files/env.js";

const read = (text) => parseEnv({ name: ".env", text });

describe("a .env file", () => {
  it.each([
    "KEY=a#b=c",
    "  KEY = a#b=c  # why",
    'export KEY="a#b=c" # why',
    "KEY='a#b=c'",
    "set KEY=a#b=c",
    '@echo off\nREM why\nSET "KEY=a#b=c"',
    '$env:KEY = "a#b=c";',
    "KEY=“a#b=c”",
    "KEY=old\n\n# why\nKEY=a#b=c",
  ])("reads %j", (text) => {
    expect(read(text)).toEqual({ KEY: "a#b=c" });
  });

  it("reads an empty value, and a quoted one of several lines", () => {
    expect(read('A=\nB="one\ntwo"\nC=3')).toEqual({ A: "", B: "one\ntwo", C: "3" });
  });

  it("reads 100,000 lines", () => {
    const lines = Array.from({ length: 100_000 }, (_, index) => `K${index}="v${index}"`);
    expect(read(lines.join("\n")).K99999).toBe("v99999");
  });

  it.each([
    ["A=1\nKEY=s3cret\ns3cret-wrapped", "line 3"],
    ['KEY="s3cret\nB="2"', "line 1"],
  ])("names the line of %j, and not the value", (text, line) => {
    expect(() => read(text)).toThrow(line);
    expect(() => read(text)).not.toThrow("s3cret");
  });
});
