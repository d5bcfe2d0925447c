import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error("These tests need Chromium. Install it, or set CHROMIUM to its path.");
  return found;
}

export const launchChromium = () =>
  chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
