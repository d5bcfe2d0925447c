import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { packageRoot } from "../../src/base/files/package.js";

/** Runs a command that serves a page, in a process of its own. */
export async function start(line, cwd) {
  const argv = ["--import", import.meta.resolve("tsx"), join(packageRoot(), "src/cli/main.ts"), ...line.split(" ")];
  const child = spawn(process.execPath, argv, { cwd, env: {} });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  await expect.poll(() => output, { timeout: 60_000 }).toMatch(/token=\w+/);
  const stop = (signal) => child.kill(signal) && once(child, "exit");
  return { url: /http:\S+/.exec(output)[0], stop };
}
