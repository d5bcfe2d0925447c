import { expect, test } from "vitest";
import { judged } from "../support/asking.js";

const read = (text, p, type = "text") => judged(`Bytt ${text} i dag`, type, { values: { p } });

test.each([
  ["détendeur", "d\u0000e9tendeur"],
  ["Gebläse", "Gebl\u0004se"],
  ["rørbend", "r\u001frbend"],
  ["sjöbensventil", "sj\uf6bensventil"],
  ["sjöbensventil", "sj\u0f6bbensventil"],
  ["Gebläse", "Gebl\ufffdse"],
  ["Gebläse", "GeblÃ¤se"],
  ["Gebläse", "Gebl\\u00e4se"],
  ["Gebläse", "Gebl&auml;se"],
  ["Gebläse", "Geble4se"],
  ["Gebläse", "Gebl?se"],
  ["Gebläse", "Geblse"],
  ["20 °C", "20 \u0010C"],
])("%j is not written as %j, alone, in a list or in an object", async (text, given) => {
  const fault = { fault: { cause: "invalid_value" } };
  expect(await read(text, given)).toMatchObject(fault);
  expect(await read(text, ["Bytt", given], { type: "text", list: true })).toMatchObject(fault);
  expect(await read(text, { parts: [given] }, "json")).toMatchObject(fault);
});

test.each([
  ["réducteur", "R\u00e9ducteur"],
  ["kjøler ø40", "Kjøler Ø40"],
  ["Gebläse", "Geblaese"],
  ["Gebläse", "Geblase"],
  ["testé", "test"],
  ["pump", "насос 泵\nSÃO"],
  ["\uf0b7 seal, GeblÃ¤se", "GeblÃ¤se \uf0b7"],
])("%j may give %j", async (text, value) => {
  expect(await read(text, value)).toEqual({ value });
});
