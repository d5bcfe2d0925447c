import { expect, onTestFinished } from "vitest";
import { useChromium } from "../support/chromium.js";

const chromium = useChromium();

/** A person with a browser of their own. */
export async function reviewer(width = 1280, height = 800) {
  const context = await chromium().newContext({ viewport: { width, height }, locale: "en-US" });
  onTestFinished(() => context.close());
  const [problems, requests] = [[], []];
  context.on("weberror", (error) => problems.push(error.error().message));
  context.on("console", (message) => problems.push(message.text()));
  context.on("request", (request) => requests.push(request.url()));
  return { problems, requests, open: async (url) => tabAt(await context.newPage(), url, width) };
}

async function tabAt(page, url, width) {
  await page.goto(url);
  return {
    page,
    type: (text) => page.keyboard.type(text),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    async sees(...texts) {
      for (const text of texts) await expect.poll(() => page.locator("#app").innerText()).toContain(text);
    },
    fits: async () => expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width),
  };
}
