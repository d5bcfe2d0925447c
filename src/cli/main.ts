#!/usr/bin/env node
import { type ChildProcess, fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import { useHttpClient } from "../base/http.js";
import { runCli } from "./cli.js";
import { limitHeapGrowth } from "./heap.js";

limitHeapGrowth();
useHttpClient("undici");

const stop = new AbortController();
const SIGNAL_EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };
/** npm passes on a Ctrl-C that the terminal has already delivered, so one press can arrive twice. */
const ECHO_MS = 100;
let stoppedAtMs = 0;

for (const [name, code] of Object.entries(SIGNAL_EXIT_CODES)) {
  process.on(name, () => {
    if (!stop.signal.aborted) {
      stoppedAtMs = Date.now();
      stop.abort();
    } else if (Date.now() - stoppedAtMs > ECHO_MS) process.exit(code);
  });
}

function dieOnSignals(): void {
  for (const name of Object.keys(SIGNAL_EXIT_CODES)) process.removeAllListeners(name);
}

// A reader such as `head` may close its pipe early. The work still ends cleanly.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const { argv, env, stdin, stdout, stderr } = process;
const WORKER = "--worker-of-open";
const forkWorker = (): ChildProcess => fork(fileURLToPath(import.meta.url), [WORKER], { serialization: "advanced" });

if (process.send && argv[2] === WORKER) (await import("../open/worker.js")).serveTasks();
else {
  const io = { env, cwd: process.cwd(), stdin, stdout, stderr, signal: stop.signal, dieOnSignals, forkWorker };
  process.exitCode = await runCli(argv.slice(2), io);
  await Promise.all([stdout, stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))));
  // A natural end lets SQLite tidy its files, but an abandoned request may keep the process alive.
  setTimeout(() => process.exit(), 500).unref();
}
