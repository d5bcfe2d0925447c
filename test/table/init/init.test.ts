import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { parseCsvConfig } from "../../../src/table/config.js";
import { coverageOf, remainingTerms } from "../../../src/table/init/code-list.js";
import { choicesIn, editChoices } from "../../../src/table/init/edit.js";
import { vocabularyOf } from "../../../src/table/init/vocabulary.js";
import { userFolder } from "../../support/user-folder.js";

const EXAMPLE = join(import.meta.dirname, "../../../examples/raw-export");
const ORDERS = readFileSync(join(EXAMPLE, "orders.csv"), "utf8");

async function init(csv, options = "", io = {}) {
  const user = userFolder({ "in.csv": csv });
  const result = await user.run(`init in.csv --json ${options}`.trim(), io);
  expect(result.code, result.stderr).toBe(0);
  const json = JSON.parse(result.stdout);
  const groups = json.codes.map(({ codes }) => codes.map(({ name, variants }) => [name, ...variants]));
  const groupOf = (word) => groups.find((group) => group.flat().includes(word));
  const spellingsOf = (word) => groups.flat().find((spellings) => spellings.includes(word));
  return { user, ...json, groups, groupOf, spellingsOf, config: parse(user.read("config.yaml")) };
}

/** Every form with every component and problem, beside an order number, a cost, a date and a machine. */
function exportOf(header, forms, parts, problems) {
  const texts = forms.flatMap((form) => parts.flatMap((part) => problems.map((problem) => form(part, problem))));
  const rows = texts.map(
    (text, at) => `${7000 + at};${(at % 9) ** 3 + 1},50;${(at % 28) + 1}.03.2023;A-${at % 5};${text}`,
  );
  return [header, ...rows].join("\n");
}

describe("init FILE", () => {
  test("the example is what its script writes", () => {
    expect(execFileSync(process.execPath, [join(EXAMPLE, "make-orders.js")], { encoding: "utf8" })).toBe(ORDERS);
  });

  test("chooses the columns, groups spellings, and sorts components from problems and actions, with no model", async () => {
    const { user, config, coverage, groupOf, spellingsOf } = await init(ORDERS);
    expect(config.extraction.textProperty).toBe("Short Text");
    expect(config.report).toEqual({ sum: "Total Cost", split: "Machine", over: "Created", columns: ["Order"] });
    expect(config.llm).toEqual({ provider: "none" });
    expect(config.extraction.properties[0]).toMatchObject({ learnFrom: true, minAccuracy: 0.9 });
    expect(config.extraction.properties[0].allowedValues.cylinder).toMatch(/^cyl, /);
    const [component, problem, action] = config.extraction.properties;
    expect([component, problem, action]).toMatchObject([
      { property: "component", allowedValues: { pump: expect.anything() } },
      { property: "problem", allowedValues: { leaking: expect.anything() } },
      { property: "action", allowedValues: { replace: expect.anything() } },
    ]);
    expect(spellingsOf("bearing")).toEqual(expect.arrayContaining(["brg", "bearings"]));
    expect(spellingsOf("gearbox")).toContain("gear box");
    expect(groupOf("pump").flat()).toEqual(expect.arrayContaining(["engine", "bucket", "hose", "track"]));
    expect(groupOf("leak").flat()).toEqual(expect.arrayContaining(["leaking", "cracked", "worn", "not working"]));
    expect(new Set(["pump", "leak", "replace"].map(groupOf)).size).toBe(3);
    expect([groupOf("on"), groupOf("l/h")]).toEqual([undefined, undefined]);
    expect(coverage.share).toBeGreaterThan(0.9);
    expect(user.model.requests).toEqual([]);
  });

  test.each([
    [
      "Nr;Kosten;Datum;Anlage;Text",
      [(a, b) => `${a} ${b}`, (a, b) => `${a} ist ${b}`, (a, b) => `${a}, ${b}, eilig, dringend, bald, heute, jetzt`],
      ["Pumpe", "Getriebe", "Kühler", "Kuehler"],
      ["undicht", "defekt", "laut"],
      "ist",
    ],
    [
      "Nr;Kostnad;Dato;Utstyr;Tekst",
      [(a, b) => `${b} på ${a}`, (a, b) => `${a} har ${b}`],
      ["pumpe", "pumpen", "ventil", "kjøler"],
      ["lekkasje", "vibrasjon", "korrosjon"],
      "har",
    ],
    [
      "工单;费用;日期;设备;描述",
      [(a, b) => a + b, (a, b) => `${a}的${b}`],
      ["液压泵", "发动机", "轴承", "减速机"],
      ["漏油", "过热", "损坏"],
      "的",
    ],
  ])("works in any language: %s", async (header, forms, parts, problems, filler) => {
    const { columns, config, groupOf } = await init(exportOf(header, forms, parts, problems));
    const [, cost, date, asset, text] = header.split(";");
    expect(columns).toEqual({ text: [text], coded: [], cost, date, asset });
    expect(config.extraction).toMatchObject({ decimalSeparator: ",", dateOrder: "DMY" });
    const [ofParts, ofProblems] = [parts, problems].map((words) => [
      ...new Set(words.map((word) => groupOf(word.toLowerCase()))),
    ]);
    expect([ofParts, ofProblems]).toEqual([[expect.any(Array)], [expect.any(Array)]]);
    expect(ofParts[0]).not.toBe(ofProblems[0]);
    expect(groupOf(filler)).toBeUndefined();
  });

  test("where the verb comes last, the components stay together, and no role is guessed", async () => {
    const parts = ["Pumpe", "Motor", "Ventil", "Lager", "Kühler"];
    const forms = (part, verb, at) => [
      `${part} ${verb}`,
      `${part} ${verb}`,
      at < 2 ? `${part} ${verb}` : `${verb} ${part}`,
    ];
    const texts = parts.flatMap((part, at) =>
      ["tauschen", "prüfen", "undicht", "defekt"].flatMap((verb) => forms(part, verb, at)),
    );
    const { codes, groupOf } = await init(["text,a", ...texts.map((text) => `${text},`)].join("\n"));
    expect(groupOf("pumpe").flat().sort()).toEqual(parts.map((part) => part.toLowerCase()).sort());
    expect(codes.map(({ property }) => property)).toEqual(["group1", "group2"]);
  });

  test("a partly coded column is learned from, and one that the text says nothing about is not", async () => {
    const rows = Array.from({ length: 600 }, (_, at) => {
      const [part, planner] = [["pump", "valve", "fan"][at % 3], ["Ann", "Bo", "", "Cy", ""][at % 5]];
      return `${part} ${["is noisy", "leaks"][at % 2]} again ${at},${at % 7 < 3 ? part.toUpperCase() : ""},${planner}`;
    });
    const { user, codes, config } = await init(["a,b,c", ...rows].join("\n"));
    expect(codes).toEqual([]);
    expect(config.extraction.properties).toEqual([{ property: "b", learnFrom: true, minAccuracy: 0.9 }]);
    expect((await user.run("extract in.csv --config config.yaml")).code).toBe(0);
  });

  test("a tag after each title hides no term, and a common misspelling joins its word", async () => {
    const form = (part, problem) => `${problem} på ${part} P-101`;
    const csv = exportOf("a;b;c;d;e", [form], ["pumpe", "ventil", "kjøler"], ["lekkasje", "lekasje", "støy"]);
    const { spellingsOf } = await init(csv);
    expect([spellingsOf("ventil"), spellingsOf("lekasje")]).toEqual([["ventil"], ["lekkasje", "lekasje"]]);
  });

  test("a year, or a code that follows from the text, is not taken for the machine", async () => {
    const rows = Array.from({ length: 120 }, (_, at) => {
      const part = ["pump", "valve", "fan"][at % 3];
      return `${part} leaks again ${at},The ${part},${1990 + (at % 7)}`;
    });
    expect((await init(["a,b,c", ...rows].join("\n"))).columns.asset).toBeUndefined();
  });

  test("an order type, a priority, hours and a meter reading are no machine and no cost", async () => {
    const rows = Array.from({ length: 200 }, (_, at) => {
      const cells = [`PM0${Math.max(1, (at % 7) - 3)}`, (at % 4) + 1, [0.5, 1, 2, 8, 24][at % 5], 9000.5 + at * 3];
      return `${["pump", "valve", "fan"][at % 3]} leaks again ${at},${cells}`;
    });
    expect((await init(["a,b,c,d,e", ...rows].join("\n"))).columns).toEqual({ text: ["a"], coded: [] });
  });

  test("dates that have lost their format are found, and not among order or machine numbers", async () => {
    const rows = Array.from({ length: 200 }, (_, at) => {
      return `${45000 + at},${40010 + (at % 12)},${45000 + (at >> 1)},${["pump", "valve", "fan"][at % 3]} leaks again ${at}`;
    });
    expect((await init(["a,b,c,d", ...rows].join("\n"))).columns).toMatchObject({ asset: "b", date: "c" });
  });

  test("a code is named by its full word, though the abbreviation is commoner", async () => {
    const csv = exportOf(
      "a;b;c;d;e",
      [(a, b) => `${a} ${b}`],
      ["hyd", "hyd", "hydraulics", "fan"],
      ["leak", "noise", "fault"],
    );
    expect((await init(csv)).spellingsOf("hyd")).toEqual(["hydraulics", "hyd"]);
  });

  test("an abbreviation joins its word, with a full stop or with letters left out", async () => {
    const parts = ["Pumpe", "Pumpe", "Pmp.", "Dichtung", "Dichtung", "Dichtg.", "Motor", "Monitor"];
    const forms = [(a, b) => `${a} ${b}`, (a, b) => `${a} ist ${b}`];
    const { spellingsOf } = await init(exportOf("a;b;c;d;e", forms, parts, ["undicht", "defekt", "laut"]));
    expect(["pmp", "dichtg", "motor"].map(spellingsOf)).toEqual([["pumpe", "pmp"], ["dichtung", "dichtg"], ["motor"]]);
  });

  test("a side and a particle are no codes, and a part that meets problems is a component", async () => {
    const parts = ["engine", "boom", "bucket", "track", "winch", "cabin"];
    const problems = ["leaking", "cracked", "broken", "noisy"];
    const texts = parts.flatMap((part) => [
      ...["rh", "lh", "left", "right"].flatMap((side) => [`${side} ${part}`, `replace ${side} ${part}`]),
      ...["replace", "repair", "inspect"].flatMap((action) => [`${action} ${part}`, `${action} ${part} hose`]),
      ...problems.flatMap((problem) => [`${part} ${problem}`, `${part} ${problem}`]),
      ...[`${part} hose leaking`, `${part} hose broken`, `${part} broken off`, `${part} cracked off`],
    ]);
    const { groupOf } = await init(["text,a", ...texts.map((text) => `${text},`)].join("\n"));
    expect(["left", "right", "off"].filter(groupOf)).toEqual([]);
    expect(groupOf("hose").flat().sort()).toEqual([...parts, "hose"].sort());
    expect(groupOf("noisy").flat().sort()).toEqual(problems.toSorted());
  });

  test("a proposed list is extracted with no word of a missing column, and the report has the order numbers", async () => {
    const { user } = await init(ORDERS.split("\n").slice(0, 100).join("\n"));
    expect((await user.run("extract in.csv --config config.yaml")).stderr).not.toContain("no column");
    await user.run("export in.csv --config config.yaml --out o.csv");
    expect(user.read("o.csv")).toContain("4100001");
    writeFileSync(join(user.cwd, "config.decisions.db"), "Not a database, but long enough to be read as one.");
    const { stderr } = await user.run("extract in.csv --config config.yaml");
    expect(stderr).toContain("config.decisions.db: it is not a file of decisions. Move it away.");
  });

  test("before extract, the other commands say so, also after a preview", async () => {
    const { user } = await init(ORDERS.split("\n").slice(0, 200).join("\n"));
    expect((await user.run("preview in.csv --config config.yaml")).stdout).toMatch(/Cost +nothing/);
    for (const command of ["review", "eval", "report", "export --out o.csv"]) {
      const { code, stderr } = await user.run(`${command} in.csv --config config.yaml`);
      expect([code, stderr]).toEqual([1, expect.stringMatching(/been extracted.* yet\. Run "extract"/)]);
    }
  });

  test("options override the choice, and masked text becomes no code", async () => {
    const { config, groupOf } = await init(ORDERS, "--asset type --cost= --redact (?i)bucket");
    expect(config.report).toEqual({ split: "Type", over: "Created", columns: ["Order"] });
    expect(config.extraction.redact).toEqual(["(?i)bucket"]);
    expect([groupOf("bucket"), groupOf("redacted")]).toEqual([undefined, undefined]);
  });

  test.each([
    ["a,b\n", "", /no rows/],
    ["a,b\n1,2\n3,4\n", "", /No column seems to hold text/],
    ["a,b\n1,pump leaks\n2,fan broken\n", "", /No term recurs in b/],
    [ORDERS, " --cost price", /no column "price".*--cost/s],
    [ORDERS, " --view a:B/v1", /are for CDF/],
  ])("refuses bad input (%#)", async (csv, options, message) => {
    const { code, stderr } = await userFolder({ "in.csv": csv }).run(`init in.csv${options}`);
    expect(code).toBe(1);
    expect(stderr).toMatch(message);
  });

  test("a model gets a masked sample only after a yes, and its list is written", async () => {
    const sent = [];
    const properties = [{ property: "Type", codes: [{ name: "no", variants: ["a: b\n# c"] }] }];
    const complete = async ({ messages }) => {
      sent.push(messages[1].content);
      return { text: JSON.stringify({ properties }), finish: "stop" };
    };
    const io = { model: { name: "openai/gpt-4o", complete }, env: { OPENAI_API_KEY: "key-for-the-test" } };
    const csv = "Type,text\nA,pump leaks: ask ann@example.com\nA,fan is broken\n";
    const refused = await userFolder({ "in.csv": csv }).run("init in.csv --model gpt-4o", io);
    expect(refused.stderr).toMatch(/Send 2 texts to openai\/gpt-4o.*Cost: ~\$0\.0/s);
    expect(sent).toEqual([]);
    const { config } = await init(csv, "--model gpt-4o --yes", io);
    expect(sent).toEqual(['["pump leaks: ask [email]","fan is broken"]']);
    expect(config.llm).toEqual({ provider: "openai", model: "gpt-4o" });
    expect(config.extraction.properties).toEqual([{ property: "TypeCode", allowedValues: { no: "a: b # c" } }]);
  });
});

describe("editing a code list", () => {
  test("an edited list has its coverage, its examples and the terms that are left", () => {
    const texts = ["gear box leaks", "Gearbox leaks", "pump leaks", "pump worn", "pumpkin"];
    const vocabulary = vocabularyOf(texts.map((text, at) => ({ text, cost: at === 0 ? 60 : 10 })));
    const list = [{ property: "part", codes: [{ name: "drive", variants: ["GEARBOX"] }] }];
    const covered = { share: 0.4, costShare: 0.7 };
    expect(coverageOf(vocabulary, list)).toEqual({
      ...covered,
      properties: [{ ...covered, codes: [{ ...covered, examples: texts.slice(0, 2) }] }],
    });
    expect(remainingTerms(vocabulary, list, 1)).toMatchObject([{ name: "leaks", share: 0.6, costShare: 0.8 }]);
  });

  test("a phrase of a component and a problem is not among the terms that are left", () => {
    const texts = ["pump leaks", "pump seal", "fan leaks", "seal worn"].flatMap((text) => [text, text]);
    const vocabulary = vocabularyOf(texts.map((text) => ({ text, cost: 0 })));
    const list = ["pump", "leaks"].map((name) => ({ property: name, codes: [{ name, variants: [] }] }));
    const names = remainingTerms(vocabulary, list, 9).map(({ name }) => name);
    expect(names.filter((name) => name.includes("pump"))).toEqual(["pump seal"]);
  });

  const CONFIG = `# Mine.
llm: {provider: none}
extraction:
  textProperty: text # the title
  properties:
    # About parts.
    - property: group1
      learnFrom: true
      minAccuracy: 0.8 # enough
      allowedValues:
        # The dear one.
        pmp: pumps,pumpe # checked
        fan:
    - property: grade
      type: integer
      allowedValues: [1, 2] # ask Ann
    - property: tag
processing: {concurrency: 2}
`;
  function opened() {
    const user = userFolder({ "c.yaml": CONFIG });
    const save = (choices) => editChoices({ path: join(user.cwd, "c.yaml"), name: "c.yaml" }, choices).save();
    return { user, save, ...choicesIn(parseCsvConfig({ name: "c.yaml", text: CONFIG })) };
  }

  test("a save keeps comments and other keys, also of what is renamed", () => {
    const { user, save, columns, codes } = opened();
    save({ columns, codes });
    expect(user.read("c.yaml")).toBe(CONFIG);
    const parts = [
      { ...codes[0].codes[0], name: "pump", formerName: "pmp" },
      { name: "no", variants: ["a: b"] },
    ];
    const problem = { property: "problem", codes: [{ name: "leak", variants: [] }] };
    save({
      columns: { ...columns, cost: "EUR" },
      codes: [{ property: "part", formerName: "group1", codes: parts }, codes[1], problem],
    });
    const added =
      "- property: tag\n    - property: problem\n      learnFrom: true\n      minAccuracy: 0.9\n      allowedValues:\n        leak:";
    const expected = CONFIG.replace("group1", "part").replace("pmp:", "pump:").replace("fan:", '"no": "a: b"');
    expect(user.read("c.yaml")).toBe(`${expected.replace("- property: tag", added)}report:\n  sum: EUR\n`);
  });

  test("a plain list keeps its comment when it gains a code", () => {
    const { user, save, columns, codes } = opened();
    codes[1].codes.push({ name: "3", variants: [] });
    save({ columns, codes });
    expect(user.read("c.yaml")).toContain("# ask Ann");
  });

  test("a list that cannot work leaves the file as it was", () => {
    const { user, save, columns } = opened();
    const twice = ["Leak", "leak"].map((name) => ({ name, variants: [] }));
    expect(() => save({ columns, codes: [{ property: "a", codes: twice }] })).toThrow(/More than one code/);
    expect(() => save({ columns, codes: [{ property: "a", codes: [] }] })).toThrow(/has no codes/);
    const named = (name) => () =>
      save({ columns, codes: [{ property: "a", codes: [twice[0], { name, variants: [] }] }] });
    expect(named("__proto__")).toThrow(/cannot be named/);
    expect(named("\u200b")).toThrow(/has no name/);
    const asText = [{ property: "Text", formerName: "group1", codes: [twice[0]] }];
    expect(() => save({ columns, codes: asText })).toThrow(/column of the text/);
    expect(user.read("c.yaml")).toBe(CONFIG);
  });
});
