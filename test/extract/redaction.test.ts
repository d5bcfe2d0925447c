import { describe, expect, test } from "vitest";
import { createRedactor, redactionProblems } from "../../src/extract/values/redact.js";

const redact = createRedactor(["email", "phone"]);

describe("the ready-made patterns", () => {
  test.each([
    ["Ask a.b+wo@mail.example.com.", "Ask [email]."],
    ["<søknad@blåbær.example>", "<[email]>"],
    ["+47 912 34 567 2 pumps", "[phone] 2 pumps"],
    ["Tlf:+4791234567", "Tlf:[phone]"],
    ["(+47) 22 33 44 55.", "[phone]."],
    ["0047 91234567", "[phone]"],
    ["Vakt 912 34 567, 22 33 44 55", "Vakt [phone], [phone]"],
    ["tlf. 91234567", "tlf. [phone]"],
    ["Ring vakta på 9123 4567", "Ring vakta på [phone]"],
    ["Please call 91234567 today", "Please call [phone] today"],
    ["+44 (0)20 7946 0958", "[phone]"],
    ["+1 (202) 555-0143", "[phone]"],
    ["+1.202.555.0143", "[phone]"],
    ["(202) 555-0143 or 1-800-555-0199", "[phone] or [phone]"],
    ["020 7946 0958", "[phone]"],
  ])("mask %j", (text, masked) => {
    expect(redact(text)).toBe(masked);
  });

  test.each([
    "23-KA-9101, 23KA9101 and 21-PT-200-555-0143",
    "Order 40012345, 004700123456 and WO 4500012345",
    "2024-03-04 12:30:45, 04.03.2024, 20240304 and 04 03 2024",
    "2024-03-04T12:00:00+02:00 2024-03-05",
    "Called vendor on 2024-03-04, call 04.03.2024",
    "O-ring 91234567 and wear ring 22334455",
    "Offset +12.3456789 mm, cost 12 500 000 kr",
    "Readings 21 22 23 24 25 26",
    "Host 192.168.100.200, 5 m3/h@3.5bar",
  ])("leave %j alone", (text) => {
    expect(redact(text)).toBe(text);
  });
});

test("a user's patterns all see the original text, and overlaps are masked whole", () => {
  expect(createRedactor(["(?i)badge \\d+", "\\d+-x", "mail", "email", "q*"])("😀 Badge 12-x of a@b.example")).toBe(
    "😀 [redacted] of [email]",
  );
});

test("a pattern that would backtrack for ever finishes", () => {
  const text = `${"a".repeat(20_000)}!`;
  expect(createRedactor(["(a+)+$"])(text)).toBe(text);
});

test("a search that cannot finish is stopped, and names its pattern", () => {
  expect(() => createRedactor(["email", "a.*z|a"])("a".repeat(128_000))).toThrow("extraction.redact[1] took over");
});

test("a pattern that cannot run is reported with its place", () => {
  expect(redactionProblems(["email", "(", "\\d+", "(a)\\1", " "])).toEqual([
    { index: 1, message: expect.stringContaining("RE2 syntax") },
    { index: 3, message: expect.stringContaining("backreferences") },
    { index: 4, message: expect.stringContaining("empty") },
  ]);
});
