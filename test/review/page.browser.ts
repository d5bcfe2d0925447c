import { expect, it, onTestFinished } from "vitest";
import { serveReview } from "../../src/review/server.js";
import { MemoryQueue } from "./memory-queue.js";
import { reviewer } from "./reviewer.js";

const HOSTILE = '<img src="x" onerror="document.title=1"></script>';
const leaks = (count) => Array.from({ length: count }, (_, index) => [`Leak ${index}`, "mode", "Leaking"]);

async function review(queue, ...size) {
  const server = await serveReview(queue);
  onTestFinished(server.close);
  const person = await reviewer(...size);
  return { ...person, ...(await person.open(server.url)), server, saved: () => expect.poll(() => queue.verdicts) };
}

/** Keeps the server's replies of one kind back, until the result is called. */
function hold(queue, kind) {
  let release;
  queue[kind] = new Promise((resolve) => {
    release = resolve;
  });
  return release;
}

it("decides with one key each, and waits for no saving", async () => {
  const queue = new MemoryQueue([[HOSTILE, "mode", "Leaking", 3], ...leaks(5)]);
  const release = hold(queue, "saving");
  const { page, press, type, sees, saved, problems, requests, server } = await review(queue);
  await sees(HOSTILE, "3 records with this text", "62% sure · from mock", "About mode", "Gland drips");
  await sees("95% right (at least 78% at 95% confidence), by 20 checks on your coded", "audit about 41 more");
  expect([await page.locator("mark").textContent(), await page.locator("img").count()]).toEqual(["<img", 0]);
  await press("Enter");
  await page.getByRole("button", { name: "Worn" }).waitFor();
  await press("1", "n", "s", "Enter", "z", "e");
  await type("over");
  await page.getByRole("option", { selected: true, name: "Overheating" }).waitFor();
  await press("Enter");
  await sees("Leak 4", "6 decided, 2 left", "Saving…");
  expect(queue.verdicts).toEqual({});
  release();
  await saved().toEqual({ [HOSTILE]: "confirm", "Leak 0": "Worn", "Leak 1": "noValue", "Leak 3": "Overheating" });
  await press("Enter");
  await sees("You skipped 1 text", "All saved");
  await press("Tab", "Enter");
  await sees("Leak 2");
  expect([problems, requests.filter((url) => !url.startsWith(new URL(server.url).origin))]).toEqual([[], []]);
});

it("edits each type at 390 px, and explains a refusal in place", async () => {
  const queue = new MemoryQueue([
    ["Took 12 h", "hours", 2],
    ["Hose and seal", "parts", ["hose", "pump"]],
    ["By May", "due", "2025-03-01"],
    ["At once", "urgent", false],
    ["Pitted", "finding", { depth: 1 }],
  ]);
  const { page, press, type, sees, saved, fits } = await review(queue, 390);
  await sees("Took 12 h");
  await type("e1.5\n");
  await sees('"1.5" is not a whole number');
  await fits();
  await press("Control+a");
  await type("12\n");
  await sees("Hose and seal");
  await press("e", "Backspace");
  await type("seal\nnut\n\n");
  await sees("By May");
  await type("e02/30/2025\n");
  await sees("is not a day in the calendar");
  await press("Control+a");
  await type("2025-05-01\n");
  await page.getByRole("button", { name: "true" }).waitFor();
  await press("1", "e", "Control+a");
  await type("{depth");
  await press("Control+Enter");
  await sees("This is not JSON");
  await page.getByRole("textbox", { name: "JSON" }).fill('{"depth": 3}');
  await press("Control+Enter");
  await saved().toEqual({
    "Took 12 h": 12,
    "Hose and seal": ["hose", "seal", "nut"],
    "By May": "2025-05-01",
    "At once": true,
    Pitted: { depth: 3 },
  });
});

it("saves only a value that it has shown", async () => {
  const queue = new MemoryQueue([
    ["At 2,125", "bar", 2.5],
    ["Hot", "mode", "Leaking"],
    ["Hot and worn", "modes", ["Leaking"]],
  ]);
  const { page, press, type, sees, saved } = await review(queue);
  await sees("At 2,125");
  await press("e");
  expect(await page.locator("#entry").inputValue()).toBe("2,5");
  await type("2.125 bar\n");
  await sees("Choose one below", "2125 bar");
  await press("ArrowDown", "Enter");
  await sees("Hot", "Corrected to 2,125");
  await type("e?\n");
  await sees("is not one of");
  let release = hold(queue, "searching");
  await press("Control+a");
  await type("over\n");
  release();
  await sees("Press Enter to take the value below");
  await saved().toEqual({ "At 2,125": 2.125 });
  await press("Enter");
  await sees("Hot and worn");
  release = hold(queue, "searching");
  await type("erust\n\n");
  release();
  await sees('"rust" is not one of');
  await press("Control+a");
  await type("worn\n\n");
  await saved().toEqual({ "At 2,125": 2.125, Hot: "Overheating", "Hot and worn": ["Leaking", "Worn"] });
});

it("filters, confirms many in a list, and takes them back after a reload", async () => {
  const queue = new MemoryQueue([["Shakes 12", "mode", "Vibration"], ...leaks(130)]);
  const { page, press, type, sees, saved, fits } = await review(queue, 390);
  await sees("Shakes 12");
  await page.getByLabel("Suggested value").selectOption("Leaking");
  await type("lf12\n");
  await sees("12 texts", "Leak 129");
  await fits();
  await press("a", "ArrowDown", "Space", "Enter");
  await saved().toEqual(
    Object.fromEntries(
      [..."0123456789"].map((digit) => [`Leak 12${digit}`, "confirm"]).concat([["Leak 112", "confirm"]]),
    ),
  );
  await page.reload();
  await sees("Confirmed 11 texts");
  await press("z");
  await saved().toEqual({});
});

it("keeps decisions through a stopped server and a closed tab", async () => {
  const queue = new MemoryQueue(leaks(4));
  const { page, press, sees, saved, server, open } = await review(queue);
  await sees("Leak 0");
  await server.close();
  await press("Enter", "n", "n", "z");
  await sees("Not saved yet", "The server does not answer");
  await page.close();
  const restarted = await serveReview(queue);
  onTestFinished(restarted.close);
  const tab = await open(restarted.url);
  await tab.sees("All saved", "2 decided, 2 left");
  await saved().toEqual({ "Leak 0": "confirm", "Leak 1": "noValue" });
  expect(await tab.page.locator(".record").textContent()).toBe("Leak 2");
});

it("lists what was not saved, also after a reload, and tries again", async () => {
  const queue = new MemoryQueue(leaks(3));
  queue.refusals["Leak 0"] = { status: "failed", message: "CDF is down." };
  queue.refusals["Leak 1"] = { status: "stale", message: "The text has changed." };
  const { page, press, sees, saved } = await review(queue);
  await sees("Leak 0");
  await press("Enter", "Enter");
  await sees("CDF is down.", "The text has changed.");
  await page.reload();
  await sees("“Leak 0”, mode: Leaking. CDF is down.", "The text has changed.", "1 not saved");
  delete queue.refusals["Leak 0"];
  await page.getByRole("button", { name: "Try again" }).click();
  await saved().toEqual({ "Leak 0": "confirm" });
  await sees("1 not applied");
  await page.getByRole("button", { name: "Dismiss" }).click();
  await sees("All saved");
});

it("catches up with another tab, and lists a refused decision only as refused", async () => {
  const queue = new MemoryQueue(leaks(5));
  const { press, sees, open, server } = await review(queue);
  const second = await open(server.url);
  await Promise.all([sees("Leak 0"), second.sees("Leak 0")]);
  await press("Enter", "Enter");
  await second.sees("Leak 2", "2 decided, 3 left");

  queue.refusals["Leak 2"] = { status: "stale", message: "bo has decided it meanwhile." };
  const release = hold(queue, "saving");
  await second.press("n");
  Object.assign(queue.verdicts, { "Leak 2": "confirm", "Leak 3": "confirm" });
  release();
  await second.sees("bo has decided it", "Leak 4");
  expect(await second.page.locator(".recent li").count()).toBe(0);
});

it("takes keys after a value is picked in the filter, and keeps its counts", async () => {
  const queue = new MemoryQueue([...leaks(2), ["Shakes", "mode", "Vibration"], ["Hums", "mode", "Vibration"]]);
  const { page, press, sees, saved } = await review(queue);
  const filter = page.getByLabel("Suggested value");
  await sees("Leak 0");
  await filter.focus();
  await filter.selectOption("Vibration");
  await sees("Shakes");
  await press("n");
  await saved().toEqual({ Shakes: "noValue" });
  await sees("Vibration (1)");
  await filter.focus();
  await press("w", "l");
  await sees("One at a time");
  expect(await filter.inputValue()).toBe("Vibration");
});

it("keeps the suggestion clear of the buttons on a small screen", async () => {
  const rows = [1, 30, 200].map((count) => ["leak ".repeat(count), "parts", ["hose", "pump ".repeat(12).trim()]]);
  const { page, press, sees, fits } = await review(new MemoryQueue([...rows, ...leaks(1)]), 390, 664);
  for (const [text] of rows) {
    await sees(text.trim());
    const [suggestion, buttons] = await Promise.all(
      [".suggestion", ".actions"].map((one) => page.locator(one).boundingBox()),
    );
    expect(suggestion.y + suggestion.height).toBeLessThanOrEqual(buttons.y + 1);
    await fits();
    await press("s");
  }
});

it("steers nobody in an audit", async () => {
  const { page, press, sees, saved } = await review(new MemoryQueue(leaks(3), { isAudit: true }));
  await sees("Audit of orders", "Overheating");
  await press("l", "f", "a");
  expect(await page.locator("mark, input, select").count()).toBe(0);
  expect(await page.locator("main").innerText()).not.toMatch(/sure|mock|Gland/);
  await press("2");
  await saved().toEqual({ "Leak 0": "Vibration" });
});
