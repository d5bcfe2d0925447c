import { describe, expect, it } from "vitest";
import { example, fitted, learn, mean, orders } from "./records.js";

describe("the classifier", () => {
  const property = learn("class", orders(90));

  it("codes new texts, through case and typos", () => {
    expect(property.answer("HYDRAULIC HOSE LEAKNG OIL")).toMatchObject({ value: "Leak", source: "classifier" });
    expect(mean(orders(50, 2).map(({ text, value }) => property.answer(text).value === value))).toBe(1);
  });

  it("suggests from its own names alone, and not where a text has only another property's", () => {
    const named = (name, values) => ({
      name,
      shape: "class",
      examples: [],
      names: values.map((value) => ({ text: value, value })),
    });
    const { properties } = fitted([named("part", ["bucket", "engine"]), named("problem", ["leak", "overheating"])]);
    const suggestions = (text) => [...properties.values()].map((own) => own.answer(text).value);

    expect(suggestions("replace bucket")).toEqual(["bucket", null]);
    expect(suggestions("engine oerheating")).toEqual(["engine", "overheating"]);
  });

  it.each([1, 3, 9, 10, 15, 30])("still follows the names after %i labels, most of them of one class", (count) => {
    const parts = ["pump", "valve", "motor"];
    const [places, faults] = ["north south upper lower main".split(" "), "leaking noisy stuck worn".split(" ")];
    const all = Array.from({ length: 60 }, (_, row) =>
      example(row, `${places[row % 5]} ${parts[row % 3]} ${faults[row % 4]} ${100 + row}`, parts[row % 3]),
    ).sort((a, b) => parts.indexOf(a.value) - parts.indexOf(b.value));
    const names = parts.map((value) => ({ text: value, value }));
    const { properties } = fitted([{ name: "part", shape: "class", examples: all.slice(0, count), names }]);
    const rest = all.slice(count);

    expect(rest.map(({ text }) => properties.get("part").answer(text).value)).toEqual(rest.map(({ value }) => value));
  });

  it("quotes the words that weighed most as they are written, and ranks the other classes", () => {
    const { evidence, alternatives } = property.reasons("İİ the valve is OVERHEATING", "Heat");
    expect(evidence[0]).toBe("OVERHEATING");
    expect(alternatives.map(({ value }) => value).sort()).toEqual(["Leak", "Noise"]);
  });

  it.each(["", "  ", "насос течёт", "Lüftung klemmt völlig"])(
    "scores %j as a guess, however common one class is",
    (text) => {
      const lopsided = orders(100).map((own) => ({ ...own, value: own.id.endsWith("0") && own.value === "Leak" }));
      const { score } = learn("class", lopsided).answer(text);
      expect(score).toBeLessThan(0.05);
    },
  );

  it.each(["The board meets at the hotel on Friday", "Who is in the photograph?", "10003", "asdf the jkl"])(
    "gives no value for %j, which shares only words that say nothing",
    (text) => {
      expect(property.answer(text)).toMatchObject({ value: null, score: 0 });
    },
  );

  it("asks more of a text that is far shorter than the coded ones", () => {
    const note = "It was seen on the round this morning, and we will have to look at it again when there is time";
    const long = learn(
      "class",
      orders(90).map((own) => ({ ...own, text: `${own.text}. ${note}` })),
    );
    expect(["It is on", "leaking oil"].map((text) => long.answer(text).value)).toEqual([null, "Leak"]);
  });

  describe("with short texts that seldom share a word", () => {
    const words = "bent worn torn stuck loose rusty dented frayed split burnt warped jammed".split(" ");
    const coded = (times) =>
      words.flatMap((word) =>
        Array.from({ length: times }, (_, copy) => example(word + copy, word, word === "burnt" ? "Heat" : "Damage")),
      );

    it("codes a new word, but not a text that is stranger than the coded ones", () => {
      const few = learn("class", coded(1));
      const values = ["cracked", "Buy coffee", "42"].map((text) => few.answer(text).value);
      expect(values).toEqual(["Damage", null, null]);
    });

    it("does not code a new word where the coded ones recur", () => {
      expect(learn("class", coded(3)).answer("cracked").value).toBeNull();
    });
  });

  it("learns texts that are nothing but numbers", () => {
    const alarms = (row) => example(row, `${100 + (row % 2)} ${5000 + row}`, row % 2 ? "Heat" : "Leak");
    const numeric = learn(
      "class",
      Array.from({ length: 60 }, (_, row) => alarms(row)),
    );
    expect(["100 77", "101 77"].map((text) => numeric.answer(text).value)).toEqual(["Leak", "Heat"]);
  });

  it("learns scripts that have no spaces", () => {
    const texts = (fault) =>
      ["泵", "阀门", "电机", "风扇", "压缩机", "管道"].map((part) => `一号${part}${fault}请检查`);
    const examples = [
      ...texts("漏油").map((text) => example(text, text, "Leak")),
      ...texts("过热").map((text) => example(text, text, "Heat")),
    ];
    const chinese = learn("class", examples);
    expect(["齿轮箱漏油", "轴承过热了"].map((text) => chinese.answer(text).value)).toEqual(["Leak", "Heat"]);
  });

  it("tells hundreds of classes apart, with two labels each", () => {
    const word = (number) => [...String(number * 7919)].map((digit) => "bcdfghjklm"[digit]).join("a");
    const textOf = (code, note) => `${word(100 + (code % 20))} ${word(200 + Math.floor(code / 20))} ${word(note)}`;
    const codes = [...Array(200).keys()];
    const many = learn(
      "class",
      codes.flatMap((code) => [1000, 2000].map((base) => example(base + code, textOf(code, base + code), `C${code}`))),
    );
    expect(mean(codes.map((code) => many.answer(textOf(code, 3000 + code)).value === `C${code}`))).toBeGreaterThan(0.9);
  });

  it("learns that a text has no value", () => {
    const examples = orders(90).map((own) => ({ ...own, value: own.value === "Noise" ? null : own.value }));
    expect(learn("class", examples).answer("The fan is squealing").value).toBeNull();
  });

  it("gives several classes, or none", () => {
    const others = orders(150, 2);
    const examples = orders(150).map((own, row) => {
      if (row % 3 === 0) return example(row, `Routine check of the ${own.part}, order ${row}`, []);
      if (row % 3 === 1) return { ...own, value: [own.value] };
      return example(row, `${own.text}. ${others[row].text}`, [own.value, others[row].value]);
    });
    const several = learn("classes", examples);
    expect(several.answer("The pump is leaking oil. The valve runs too hot").value.toSorted()).toEqual([
      "Heat",
      "Leak",
    ]);
    expect(several.answer("Routine check of the pump").value).toBeNull();
  });
});

describe("the tagger", () => {
  const parts = orders(80).map((own) => ({ ...own, value: own.part }));

  it("finds a span that nobody has marked before", () => {
    const property = learn("text", parts);
    expect(property.method).toBe("span");
    expect(property.answer("The agitator is leaking oil")).toMatchObject({ value: "agitator", source: "tagger" });
  });

  it("spells a span as people do, and quotes it as the text does", () => {
    const property = learn("text", parts);
    const text = "The Drive  Motor is squealing";
    expect(property.answer(text).value).toBe("drive motor");
    expect(property.reasons(text, "drive motor").evidence).toEqual(["Drive  Motor"]);
    expect(property.answer("насос течёт").score).toBe(0);
  });

  it("finds several spans, in a script without spaces", () => {
    const names = ["水泵", "阀门", "电动机", "风扇", "压缩机"];
    const pairs = names.flatMap((one) => names.filter((other) => other !== one).map((other) => [one, other]));
    const property = learn(
      "texts",
      pairs.map((pair, row) => example(row, `更换${pair[0]}并检查${pair[1]}`, pair)),
    );
    expect(property.answer("请更换压缩机并检查风扇").value).toEqual(["压缩机", "风扇"]);
  });
});

describe("what can be learned", () => {
  const valued = (valueFor) => orders(40).map((own, row) => ({ ...own, value: valueFor(own, row) }));

  it("takes free text that repeats for a category", () => {
    const coded = valued(({ value }) => `Code ${value}`);
    expect(learn("text", coded).answer("It is overheating")).toMatchObject({
      value: "Code Heat",
      source: "classifier",
    });
  });

  it.each([
    ["class", orders(9), { reason: "tooFewLabels", texts: 9, needed: 10, unfit: 0 }],
    ["class", [], { reason: "tooFewLabels", texts: 0, needed: 10, unfit: 0 }],
    ["class", valued(() => "Leak"), { reason: "singleClass", value: "Leak" }],
    ["text", valued((_, row) => `Summary ${row}`), { reason: "notInText", shareInText: 0 }],
    ["other", valued((_, row) => row), { reason: "type" }],
  ])("says why it cannot learn: %s, case %#", (shape, examples, obstacle) => {
    const property = learn(shape, examples);
    expect(property.obstacle).toEqual(obstacle);
    expect(property.answer("The pump is leaking")).toBeUndefined();
  });

  it("shows what fewer labels would score, on the same records", () => {
    const scoreWith = (trainingShare) => {
      const heldOut = fitted([{ name: "it", shape: "class", examples: orders(60), trainingShare }])
        .properties.get("it")
        .heldOut();
      expect(heldOut).toHaveLength(60);
      return mean(heldOut.map(({ learner }) => learner.right));
    };
    expect(scoreWith(0.1)).toBeLessThan(scoreWith(1) - 0.1);
  });
});

describe("the same text", () => {
  const examples = [
    example(1, "Set to 5 bar", 5),
    example(2, " set  to 5 BAR", 5),
    example(3, "set to 5 bar", 6, false),
  ];

  it("gets what most people gave it, whatever its case and spacing", () => {
    expect(learn("other", examples).answer("SET TO\n5 BAR")).toMatchObject({
      value: 5,
      source: "sameText",
      agreement: 2 / 3,
    });
  });

  it("gets nothing where people are split", () => {
    expect(learn("other", examples.slice(1)).answer("set to 5 bar")).toBeUndefined();
    const split = [...orders(30), example("other", orders(1)[0].text, "Something else")];
    expect(learn("class", split).answer(orders(1)[0].text).score).toBe(0);
  });

  it("is scored by its repeats alone, and a correction is not scored", () => {
    const heldOut = learn("other", [
      ...examples.slice(0, 2),
      example(4, "alone", 1),
      example(5, "fixed", 1, false),
    ]).heldOut();
    expect(Object.fromEntries(heldOut.map(({ id, sameText }) => [id, sameText?.right]))).toStrictEqual({
      1: true,
      2: true,
      4: undefined,
    });
    expect(heldOut.filter(({ independent }) => independent)).toHaveLength(2);
  });
});

describe("neighbours", () => {
  const [own] = orders(1);
  const property = learn("class", [...orders(60), example("repeat", own.text.toUpperCase(), own.value)]);

  it("are the most similar distinct texts, best first", () => {
    const nearest = property.nearest("gearbox squeals", 3);
    expect(nearest).toHaveLength(3);
    expect(orders(60).find(({ id }) => id === nearest[0].id).text).toContain("gearbox is squealing");
    expect(nearest[0].similarity).toBeGreaterThanOrEqual(nearest[2].similarity);
    expect(property.nearest("насос", 3)).toEqual([]);
  });

  it.each([{ id: own.id }, { text: own.text }])("leave out a record with its repeats: %j", (without) => {
    expect(property.nearest(own.text, 1)[0].similarity).toBeCloseTo(1);
    const ids = property.nearest(own.text, 100, without).map(({ id }) => id);
    expect(ids).toHaveLength(59);
    expect(ids.filter((id) => id === own.id || id === "repeat")).toEqual([]);
  });
});
