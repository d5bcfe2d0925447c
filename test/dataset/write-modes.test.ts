import { expect } from "vitest";
import { contract, NEEDS_STATE } from "./contract.js";

const MADE_ANEW = {
  file: "The output is made anew from the input, which does not hold our earlier value.",
  array: "The result is made anew from the records, which do not hold our earlier value.",
};

const MODES = [
  { writeMode: undefined, theirs: ["hose"], afterNewText: ["knee"], afterNoValue: null },
  { writeMode: "add_new_only", theirs: ["hose"], afterNewText: ["thumb"], afterNoValue: ["thumb"], except: MADE_ANEW },
  {
    writeMode: "append",
    theirs: ["hose", "thumb"],
    afterNewText: ["thumb", "knee"],
    afterNoValue: ["thumb"],
    except: MADE_ANEW,
  },
  { writeMode: "overwrite", theirs: ["thumb"], afterNewText: ["knee"], afterNoValue: null },
];

for (const { writeMode, theirs, afterNewText, afterNoValue, except } of MODES) {
  const under = `with ${writeMode ?? "no writeMode"}`;
  const tagsOf = (data, id) => data.get(id, "tags").value;
  async function extracted(data, records) {
    data.extract([{ property: "tags", type: "text[]", writeMode }]);
    data.put(records.map((record) => ({ description: `${record.id} tags=thumb,`, ...record })));
    await data.run();
  }

  contract(`${under}, someone else's [hose] becomes [${theirs}]`, async (data) => {
    await extracted(data, [{ id: "a", tags: ["hose"] }]);

    expect(tagsOf(data, "a")).toEqual(theirs);
  });

  contract(`${under}, our [thumb] becomes [${afterNewText}] when the text says knee`, { except }, async (data) => {
    await extracted(data, [{ id: "changed" }, { id: "recalled" }, { id: "emptied" }]);
    data.put([
      { id: "changed", description: "tags=knee," },
      { id: "recalled", description: "false alarm" },
      { id: "emptied", description: "" },
    ]);
    await data.run();

    expect(["changed", "recalled", "emptied"].map((id) => tagsOf(data, id))).toEqual([
      afterNewText,
      afterNoValue,
      afterNoValue,
    ]);
  });

  contract(
    `${under}, a value that a person removed or replaced is never put back`,
    { except: NEEDS_STATE },
    async (data) => {
      const ids = ["removed", "replaced"];
      await extracted(
        data,
        ids.map((id) => ({ id })),
      );
      data.edit("removed", { tags: null });
      data.edit("replaced", { tags: ["wrist"] });
      await data.run();
      expect(ids.map((id) => tagsOf(data, id))).toEqual([null, ["wrist"]]);

      data.put(ids.map((id) => ({ id, description: `${id} tags=thumb, .` })));
      await data.run();
      expect(ids.map((id) => tagsOf(data, id))).toEqual([null, ["wrist"]]);
    },
  );
}
