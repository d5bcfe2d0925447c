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
  const code = await (io.clock?.run ? io.clock.run(running) : running);
  return {
    code,
    stdout: stdout.text,
    stderr: stderr.text,
    get json() {
      return JSON.parse(stdout.text);
    },
  };
}
