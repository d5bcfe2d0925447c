import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PassThrough, Writable } from "node:stream";
import { onTestFinished } from "vitest";
import { runCli } from "../../src/cli/cli.js";

/** A folder that lasts for one test, with `files` in it. */
export function scratch(files = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "ai-extractor-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const folder = {
    cwd,
    read: (name) => readFileSync(join(cwd, name), "utf8"),
    write(name, content) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), content);
    },
  };
  for (const [name, content] of Object.entries(files)) folder.write(name, content);
  return folder;
}

function capture(properties, onText) {
  const stream = new Writable({
    write(chunk, _encoding, done) {
      stream.text += chunk;
      onText?.(stream.text);
      done();
    },
  });
  return Object.assign(stream, { text: "" }, properties);
}

/** Between calls a command may wait for a real import, with no virtual timer set. */
async function drive(clock, running) {
  for (;;) {
    try {
      return await clock.run(running);
    } catch (error) {
      if (!error.message.startsWith("Deadlock")) throw error;
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
  }
}

/** The `io` that points a command at a `World`, as if it were CDF. */
export function ioOf({ project, clock, model, transport }, more = {}) {
  return { env: project.env, clock, model, transport, ...more };
}

/**
 * Runs a command line in this process. `io` may hold cwd, env, model, clock, transport and signal, as well as
 * `answer` (typed at a terminal), `columns` (makes the output a terminal) and `onStdout`.
 */
export async function cli(argv, { answer, columns, onStdout, ...io } = {}) {
  const terminal = columns ? { isTTY: true, columns } : {};
  const [stdout, stderr] = [capture(terminal, onStdout), capture(terminal)];
  const stdin = Object.assign(new PassThrough(), { isTTY: answer !== undefined });
  stdin.end(`${answer ?? ""}\n`);
  const defaults = { env: {}, cwd: io.cwd ?? scratch().cwd, signal: new AbortController().signal };
  const running = runCli(argv, { ...defaults, ...io, stdin, stdout, stderr });
  const code = await (io.clock?.run ? drive(io.clock, running) : running);
  return {
    code,
    stdout: stdout.text,
    stderr: stderr.text,
    get json() {
      return JSON.parse(stdout.text);
    },
  };
}
