import { afterAll, beforeAll } from "vitest";
import { launchChromium } from "./launch-chromium.js";

/** One browser for the tests of a file. */
export function useChromium() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  return () => browser;
}
