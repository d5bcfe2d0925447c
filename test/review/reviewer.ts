import { expect, onTestFinished } from "vitest";
import { useChromium } from "../support/chromium.js";

const chromium = useChromium();

/** A person with a browser of their own. */
export async function reviewer(width = 1280, height = 800) {
  const context = await chromium().newContext({ viewport: { width, height }, locale: "en-US" });
  onTestFinished(() => context.close());
  context.setDefaultTimeout(60_000);
  if (process.env.JITTER_MS) await context.addInitScript(delayRequests, Number(process.env.JITTER_MS));
  const [problems, requests] = [[], []];
  context.on("weberror", (error) => problems.push(error.error().message));
  context.on("console", (message) => problems.push(message.text()));
  context.on("request", (request) => requests.push(request.url()));
  return { problems, requests, open: async (url) => tabAt(await context.newPage(), url, width) };
}

/** Runs in the page. It brings out races, by delaying each request and each reply at random. */
function delayRequests(mostMs) {
  const { fetch } = window;
  const pause = () => new Promise((resolve) => setTimeout(resolve, mostMs * Math.random() ** 3));
  window.fetch = (...request) => pause().then(() => fetch(...request).finally(pause));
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
    /** A digit means nothing until its button is shown. */
    hasAlternatives: () => page.locator(".alternatives button").first().waitFor(),
    fits: async () => expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width),
  };
}
