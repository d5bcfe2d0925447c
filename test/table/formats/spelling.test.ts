import { describe, expect, it } from "vitest";
import { isSameValue } from "../../../src/table/formats/spelling.js";

const isSameText = (was, now) => isSameValue({ type: "text" }, [was, {}], [now, {}]);

describe("a text cell that was saved by a spreadsheet", () => {
  it.each([
    ["3/4", "03/04/27", "4-Mar", "03.Apr", "04. Mrz", "2027-03-04", "3/4/2027"],
    ["1-2", "2-Jan", "01/02/27"],
    ["SEPT2", "2-Sep", "Sep-02"],
    ["Jan 2024", "Jan-24", "01/01/24"],
    ["4 March 2024", "4-Mar-24", "03/04/24"],
    ["50%", "50.00%", "50,00 %"],
    ["12.345%", "12.35%"],
    ["$5", "$5.00 "],
    ["(5)", "-5"],
    ["1,000", "1000"],
    ["+007", "7"],
    ["14:30", "02:30:00 PM", "14:30:00"],
    ["1234E4", "1.23E+07"],
    ["123456789012", "1.23457E+11"],
    ["true", "TRUE", "WAHR"],
    ["Δp høy", "?p høy"],
  ])("is no edit where %s became %s or the like", (was, ...spellings) => {
    expect(spellings.filter((now) => !isSameText(was, now))).toEqual([]);
  });

  it.each([
    ["3/4", "4/3", "3/8", "3-4", "3/4 inch", "0.75", "03/05/27", "3/4/5", ""],
    ["50%", "50", "5%", "50.5%", "0.5"],
    ["2.54", "2.5", "2.45"],
    ["7", "007", "8", "7 May"],
    ["14:30", "02:30", "14:30:15"],
    ["true", "yes", "FALSCH"],
    ["pump 12", "pump 21", "Pump 12"],
  ])("is an edit where %s became %s or the like", (was, ...edits) => {
    expect(edits.filter((now) => isSameText(was, now))).toEqual([]);
  });
});
