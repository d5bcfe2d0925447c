import { describe, expect, it } from "vitest";
import { TrainedModel } from "../../src/learn/index.js";
import { orders } from "../support/coded.js";
import { example, fitted } from "./records.js";

const coded = orders(150, { vagueShare: 0.2 }).map(({ text, mode }, row) => example(row, text, mode));
const setsOf = (examples, names) => [
  { name: "mode", shape: "class", examples, names },
  { name: "part", shape: "text", examples: examples.map((own) => ({ ...own, value: own.text.split(" ")[0] })) },
];
const saved = fitted(setsOf(coded)).save();
const after = (sets, bytes = saved) => fitted(sets, { earlier: TrainedModel.load(bytes) });
const heldOutOf = (trained) => trained.properties.get("mode").heldOut();

describe("a few more labels", () => {
  const added = example("new", "turbine hissing at the flange", "leak");
  const updated = TrainedModel.load(after(setsOf([...coded, added])).save());

  it("teach their new words, to the classifier, the tagger and the search", () => {
    const [mode, part] = updated.properties.values();
    expect(TrainedModel.load(saved).properties.get("mode").answer("flange hissing").value).toBeNull();
    expect(mode.answer("flange hissing").value).toBe("leak");
    expect(part.answer("turbine hissing").value).toBe("turbine");
    expect(["hissing", coded[7].text].map((text) => mode.nearest(text, 1)[0].id)).toEqual(["new", "7"]);
  });

  it("do not move the answers to texts that share only common words with them", () => {
    const scores = (trained) => {
      const { learner } = trained.properties.get("mode");
      return ["pump", "valve", "motor"].map((part) => learner.answer(`${part} at`).score);
    };
    const before = scores(TrainedModel.load(saved));
    expect(scores(updated)).toEqual(before.map((score) => expect.closeTo(score, 2)));
  });

  it("leave the other checks as they were, and are checked by a learner that never saw them", () => {
    expect(heldOutOf(updated).filter(({ id }) => id !== "new")).toEqual(heldOutOf(TrainedModel.load(saved)));
    expect(heldOutOf(updated).find(({ id }) => id === "new").learner.right).toBe(false);
  });

  const more = ["a", "b", "c"].map((tag) => example(tag, `valve dripping at ${tag}${tag}x`, "leak"));
  it.each([
    ["a label is gone", setsOf([...coded.slice(1), added])],
    ["a label has changed", setsOf(coded.with(0, { ...coded[0], value: coded[0].value === "heat" ? "leak" : "heat" }))],
    ["a class is new", setsOf([...coded, { ...added, value: "rust" }])],
    ["the names have changed", setsOf(coded, [{ text: "hissing", value: "leak" }])],
    ["the updates add up to over 2%", setsOf([...coded, added, ...more]), updated.save()],
  ])("are trained from the start if %s", (_, sets, bytes) => {
    expect(Buffer.from(after(sets, bytes).save()).equals(fitted(sets).save())).toBe(true);
  });
});
