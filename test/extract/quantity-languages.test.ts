import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UnitCatalogue } from "../../src/extract/units/catalogue.js";
import { ask, field, judged, said } from "../support/asking.js";

const of = (externalId, sourceUnit?) => ({ type: "float64", unit: { externalId, sourceUnit } });
const [bar, barg, celsius, mm, hours] = [
  "pressure:bar",
  "pressure:barg",
  "temperature:deg_c",
  "length:millim",
  "time:hr",
].map((id) => of(id));
const flow = of("volume_flow_rate:m3-per-hr");
const answered = (text, type, p, guidance?) => judged(text, type, { values: { p } }, guidance);

test.each([
  ["went up 27 °F", "Δ27 °F", celsius, 15],
  ["18 °F above the other bearing", "Δ18 °F", celsius, 10],
  ["um 15 K gestiegen", "Δ15 K", celsius, 15],
  ["at 212 °F drop in pressure seen", "212 °F", celsius, 100],
  ["176 °F too hot to touch", "176 °F", celsius, 80],
  ["10 °F below zero", "-10 °F", celsius, -23.3333],
  ["零下21度", "-21 °C", celsius, -21],
  ["温度-21℃", "-21 °C", celsius, -21],
  ["from -78 - 0 °C", "-78 °C", celsius, -78],
  ["from -5 °C to 5 °C", "5 °C", celsius, 5],
  ["70度-80度", "80 °C", celsius, 80],
  ["80 Grad am Lager", "80 °C", celsius, 80],
  ["5 bar gauge broken", "5 bar", bar, 5],
  ["held at 5 bar gauge", "5 barg", bar, 6.01325],
  ["Überdruck 5 bar", "5 barg", barg, 5],
  ["Absolutdruck 5 bar", "5 bara", barg, 3.98675],
  ["read 5 bara", "5 barg", bar, 5],
  ["-0.6 barg", "-0.6 barg", bar, 0.41325],
  ["vacuum of 0.6 barg", "-0.6 barg", bar, 0.41325],
  ["降至0.7MPa后", 0.7, bar, 7],
  ["压力０．７ＭＰａ", "0.7 MPa", bar, 7],
  ["0,6 МПа", "0,6 MPa", bar, 6],
  ["الضغط ٢٫٥ بار", "2.5 bar", bar, 2.5],
  ["P-101 150 psi", "150 psi", bar, 10.3421],
  ["read 2×10⁵ Pa", "200000 Pa", bar, 2],
  ["read 2 thousand psi", "2000 psi (2 thousand psi)", bar, 137.8951],
  ["压力3万帕", "30000 Pa (3万帕)", bar, 0.3],
  ["2 Stunden", "2 h", hours, 2],
  ["3小时", "3 h", hours, 3],
  ["2号泵3小时", "3 h", hours, 3],
  ["半小时", "0.5 h (半小时)", hours, 0.5],
  ["1h30m", "1 h 30 min", hours, 1.5],
  ["1h30m", "1h30m", hours, 1.5],
  ["1h30m", "90 min", hours, 1.5],
  ["1H30M", "1 h 30 min", hours, 1.5],
  ["arrêt de 1h30", "1 h 30 min", hours, 1.5],
  ["took 1:30", "1 h 30 min", hours, 1.5],
  ["took 1:30 h", "1 h 30 min", hours, 1.5],
  ["还剩8天20小时", "8 d 20 h", hours, 212],
  ["2 Stunden und 30 Minuten", "2 h 30 min", hours, 2.5],
  ["Rohr 5 Zoll", "5 in", mm, 127],
  ["75 - 300 mm", "300 mm", mm, 300],
  ["2.3千米", "2.3 km", mm, 2_300_000],
  ["负0.2千米", "-0.2 km (负0.2千米)", mm, -200_000],
  ["厚度5㎝", 5, mm, 50],
  ["minus ten volts", "-10 V", of("electric_potential:v"), -10],
  ["60 Liter pro Minute", "60 L/min", flow, 3.6],
  ["50千米每小时", "50 km/h", of("velocity:m-per-sec"), 13.8889],
  ["worn 1/10 in", "1/10 in", mm, 2.54],
  ["worn 3/1000 in", "0.003 in", mm, 0.0762],
  ["jeu de 5/100 mm", "0.05 mm", mm, 0.05],
  ["2/5 Zoll", "0.4 in", mm, 10.16],
  ["tube 6/8 mm", "8 mm (6/8 mm)", mm, 8],
  ["reducer 50/80 mm", "80 mm", mm, 80],
  ["stages at 4/10 bar", "10 bar", bar, 10],
  ["from -5 to +5 °C", "-5 °C", celsius, -5],
  ["from -5 to +5 °C", "+5 °C", celsius, 5],
  ["within -/+5 °C", "-5 °C", celsius, -5],
  ["ΔT = 27 °F", "27 °F", celsius, 15],
  ["压力(兆帕)：5", "5 MPa", bar, 50],
  ["压力（MPa）：5", 5, bar, 50],
  ["5-10 Zoll", "5 in", mm, 127],
  ["play of +/-5 mm", "5 mm", mm, 5],
  ["0·6 MPa", "0.6 MPa", bar, 6],
  ["read 2·10⁵ Pa", "200000 Pa", bar, 2],
  ["read 10^5 Pa", "100000 Pa", bar, 1],
  ["2時間半", "2.5 h (2時間半)", hours, 2.5],
  ["2 Stunden 12 Mann", "2 h (2 Stunden)", hours, 2],
  ["2号泵30分钟", "30 min", hours, 0.5],
  ["1500 min⁻¹", "1500 rpm", of("angular_velocity:rev-per-min"), 1500],
  ["2 mm/Jahr", "2 mm/yr", of("velocity:millim-per-yr"), 2],
])("%s, answered %j, is converted", async (text, answer, type, value) => {
  expect(await answered(text, type, answer)).toEqual({ value: expect.closeTo(value, 3) });
});

test.each([
  ["5 Zoll", 5, mm, 'followed by "Zoll"'],
  ["5 МПа", "5", bar, 'followed by "МПа"'],
  ["30 minutos", 30, hours, 'followed by "minutos"'],
  ["30 minutos", "30 minutos", hours, "the symbol of a unit of time"],
  ["-0.6 barg", "0.6 barg", bar, "minus sign in the text"],
  ["温度-21℃", "21 °C", celsius, "minus sign in the text"],
  ["温度－２１℃", 21, celsius, "minus sign in the text"],
  ["wall loss 5 mm", "-5 mm", mm, "minus sign that the text does not"],
  ["held at 150 psi", "-150 psi", bar, "minus sign that the text does not"],
  ["held at 150 psig", "-150 psig", bar, "minus sign that the text does not"],
  ["75-300 mm", "-300 mm", mm, "minus sign that the text does not"],
  ["5 bar gauge broken", 5, bar, "can be in"],
  ["no reading taken", "5 bar", bar, "is not in the text"],
  ["no reading taken", "5 bar (five bar)", bar, "is not in the text"],
  ["tested to 150 psi", "15 bar (150 psi)", bar, "is not in the text"],
  ["read 1 500 kPa", "500 kPa", bar, "is not in the text"],
  ["P-150 tripped on 2024-03-12", "150 bar", bar, "is not in the text"],
  ["P-150 tripped on 2024-03-12", "12 bar", bar, "is not in the text"],
  ["压力3万帕", "3 Pa", bar, "is not in the text"],
  ...["1 in", "10 in"].map((p) => ["worn 1/10 in", p, mm, "is not in the text"]),
  ["1/5 bar", "5 bar", bar, "is not in the text"],
  ...["5 mm", "100 mm"].map((p) => ["jeu de 5/100 mm", p, mm, 'may be part of "5/100 mm"']),
  ["2/5 Zoll", "5 in", mm, "may be part of"],
  ["at +5 °C", "-5 °C", celsius, "plus sign in the text"],
  ["温度＋5℃", "-5 °C (＋5℃)", celsius, "plus sign in the text"],
  ["1h30m", "1 h", hours, 'only part of "1h30m"'],
  ["1H30M", "30 min", hours, "only part of"],
  ["arrêt de 1h30", "1 h", hours, 'only part of "1h30"'],
  ["took 1:30 h", "30 h", hours, "only part of"],
  ["2小时30分", "2 h", hours, "may lack the minutes"],
  ["2 Std. 30 Min.", "2 h", hours, "may lack the minutes"],
  ["Давление (МПа): 5", 5, bar, 'followed by "МПа"'],
  ["5-10 Zoll", 5, mm, 'followed by "Zoll"'],
  ["0，6MPa", "6 MPa", bar, "is not in the text"],
  ["10⁻³ mbar", "10 mbar", bar, "is not in the text"],
  ["10^5 Pa", "5 Pa", bar, "is not in the text"],
  ["温度﹣21℃", "21 °C", celsius, "minus sign in the text"],
  ["Stillstand 2 T", "2 d", hours, "stands in the text as"],
  ["loses 2 mm/Jahr", "2 mm", mm, "does not convert"],
  ["flow 5 m3/Tag", "5 m³", of("volume:m3"), "does not convert"],
])("%s, answered %j, is asked about again", async (text, p, type, words) => {
  const { requests, results } = await ask([text], [field("p", type)], () =>
    said({ records: [{ id: "r1", values: { p } }] }),
  );
  expect([requests.length, results[0].p.fault?.message]).toEqual([2, expect.stringContaining(words)]);
});

test("the prompt asks for Δ where it changes the value, and an example shows it", async () => {
  const examples = [{ text: "went up 27 °F", values: { p: 15 } }];
  const promptFor = async (type) =>
    (await ask(["x"], [field("p", type)], () => said("{}"), { examples })).requests[0].messages;
  const [system, , example] = await promptFor(celsius);
  expect([system.content, example.content]).toEqual([expect.stringContaining("Δ"), expect.stringContaining("Δ27 °F")]);
  expect((await promptFor(mm))[0].content).not.toContain("Δ");
});

describe("a spelling that means several units, whatever the catalogue says", () => {
  const cases = [
    ["Mcf", "volume:mega-ft3", "volume:m3"],
    ["MCFD", "volume_flow_rate:mega-ft3-per-day", "volume_flow_rate:m3-per-hr"],
    ["Mm3", "volume:mega-m3", "volume:m3"],
    ["Sm3/h", "volume_flow_rate:m3-per-hr", "volume_flow_rate:m3-per-hr"],
    ["ppg", "density:lb-per-gal", "density:kilogm-per-m3"],
    ["lb/gal", "density:lb-per-gal", "density:kilogm-per-m3"],
    ["ton", "mass:ton_long", "mass:kilogm"],
    ["grad", "angle:grad", "angle:deg"],
  ];
  const conversion = { multiplier: 7, offset: 0 };

  test.each(cases)("%s is rejected, unless it is the sourceUnit", async (spelling, aliased, id) => {
    const listed = new UnitCatalogue([{ externalId: aliased, symbol: "", aliasNames: [spelling], conversion }]);
    for (const guidance of [{}, { units: listed }]) {
      const text = `about 50 ${spelling} in all`;
      for (const answer of [50, `50 ${spelling}`]) {
        expect((await answered(text, of(id), answer, guidance)).fault.message).toContain("several meanings");
        expect(await answered(text, of(id, spelling), answer, guidance)).toEqual({ value: 50 });
      }
    }
  });

  test("the model's reading of it does not count", async () => {
    expect((await answered("5 tons", of("mass:kilogm"), "5 t")).fault.message).toContain("several meanings");
  });
});

describe("in any script", () => {
  const seeded = { seed: 11, numRuns: 400 };
  const units = fc.constantFrom(
    { type: bar, symbol: "MPa", size: 10, names: ["МПа", "兆帕", "メガパスカル", "ميجاباسكال"] },
    { type: bar, symbol: "kPa", size: 0.01, names: ["кПа", "千帕", "킬로파스칼"] },
    { type: mm, symbol: "in", size: 25.4, names: ["Zoll", "pulgadas", "дюймов", "英寸", "इंच"] },
    { type: hours, symbol: "min", size: 1 / 60, names: ["minutos", "Minuten", "分钟", "분", "λεπτά", "นาที"] },
    { type: celsius, symbol: "°F", size: 5 / 9, zero: 32, names: ["华氏度", "grados Fahrenheit", "℉"] },
  );
  const words = fc.constantFrom(
    "",
    "rose by ",
    "drop at ",
    "Wert: ",
    "давление ",
    "降至",
    "온도는 ",
    "القيمة ",
    "P-7 ",
  );
  const endings = fc.constantFrom("", ".", " drop in pressure", " too hot", ", danach gut", "后", " 정도", " تقريبا");
  const locales = fc.constantFrom(
    "en",
    "de",
    "fr",
    "ar-u-nu-arab",
    "fa",
    "hi-u-nu-deva",
    "th-u-nu-thai",
    "ja-u-nu-fullwide",
  );
  const cases = fc
    .record({
      unit: units,
      name: fc.nat(),
      before: words,
      after: endings,
      locale: locales,
      gap: fc.constantFrom("", " ", "\u00a0"),
    })
    .chain((parts) => fc.tuple(fc.constant(parts), fc.integer({ min: 1, max: 99_999 }), fc.boolean()))
    .map(([{ unit, name, before, after, locale, gap }, hundredths, isCold]) => {
      const number = (isCold && unit.zero ? -hundredths : hundredths) / 100;
      const names = [unit.symbol, ...unit.names];
      const text = `${before}${number.toLocaleString(locale)}${gap}${names[name % names.length]}${after}`;
      return { ...unit, text, number, value: (number - (unit.zero ?? 0)) * unit.size };
    });

  test("a right answer gives the right value", () =>
    fc.assert(
      fc.asyncProperty(cases, async ({ text, type, number, symbol, value }) => {
        expect(await answered(text, type, `${number} ${symbol}`)).toEqual({ value: expect.closeTo(value, 6) });
      }),
      seeded,
    ));

  test("a bare number, other digits or a lost minus never give a wrong value", () =>
    fc.assert(
      fc.asyncProperty(cases, async ({ text, type, number, symbol, value }) => {
        for (const answer of [number, `${Math.abs(number)} ${symbol}`, `1${Math.abs(number)} ${symbol}`]) {
          const result = await answered(text, type, answer);
          if (!result.fault) expect(result.value).toBeCloseTo(value, 6);
        }
      }),
      seeded,
    ));

  test("a right answer never gives a wrong value, whatever else the text says", () =>
    fc.assert(
      fc.asyncProperty(cases, cases, fc.string({ unit: "grapheme" }), async (own, other, noise) => {
        const result = await answered(`${other.text}; ${noise}; ${own.text}`, own.type, `${own.number} ${own.symbol}`);
        if (!result.fault) expect(result.value).toBeCloseTo(own.value, 6);
      }),
      seeded,
    ));
});
