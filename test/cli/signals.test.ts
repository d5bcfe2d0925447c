import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import Libsql from "libsql";
import { describe, expect, it, onTestFinished, vi } from "vitest";

import { packageRoot } from "../../src/base/files/package.js";
import { bundled } from "../support/bundled.js";
import { scratch } from "../support/cli.js";
import { answerText, recordsIn } from "../support/scripted-model.js";

const CLI = bundled("src/cli/main.ts");
const TEXTS = Array.from({ length: 8 }, (_, index) => `part=p${index}`);
const ANSWERED_FIRST = 4;
const CONFIG = {
  llm: { provider: "openai", model: "test" },
  extraction: { textProperty: "text", properties: ["part"] },
  processing: { concurrency: 1, batchSize: 2 },
};

/** A model on loopback that leaves one request unanswered, so that the process is caught in mid-call. */
async function stallingModel() {
  const asked = [];
  const server = createServer(async (request, response) => {
    const records = recordsIn((await json(request)).messages);
    if (asked.push(records[0].text) === ANSWERED_FIRST + 1) return;
    const choices = [{ message: { role: "assistant", content: answerText(records) }, finish_reason: "stop" }];
    response.setHeader("content-type", "application/json").end(JSON.stringify({ choices }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { asked, url: `http://127.0.0.1:${server.address().port}/v1` };
}

function start({ cwd }, url) {
  const files = [join(cwd, "in.csv"), "--config", join(cwd, "c.yaml"), "--dotenv", join(cwd, ".env")];
  const argv = [CLI, "extract", ...files];
  const child = spawn(process.execPath, argv, { cwd: packageRoot(), env: { OPENAI_BASE_URL: url }, stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, exit: once(child, "exit") };
}

/** Read from a copy, as the process holds the file. */
function storedTexts({ cwd }) {
  const copy = join(scratch().cwd, "copy.db");
  for (const part of ["", "-wal"]) copyFileSync(join(cwd, `in.extracted.csv.db${part}`), copy + part);
  return new Libsql(copy).prepare("SELECT count(*) AS count FROM texts").get().count;
}

describe("a real process", () => {
  it("reports a missing file of variables itself, before Node can", async () => {
    const folder = scratch({ "in.csv": "text\na", "c.yaml": JSON.stringify(CONFIG) });
    expect(await start(folder, (await stallingModel()).url).exit).toEqual([1, null]);
  });

  it.each([
    { signal: "SIGKILL", exit: [null, "SIGKILL"] },
    { signal: "SIGTERM", exit: [1, null] },
  ])("resumes after $signal, and pays again only for the request under way", async ({ signal, exit }) => {
    const folder = scratch({ "in.csv": ["text", ...TEXTS].join("\n"), "c.yaml": JSON.stringify(CONFIG), ".env": "" });
    const { asked, url } = await stallingModel();
    const first = start(folder, url);
    await vi.waitFor(
      () => {
        expect(asked).toHaveLength(ANSWERED_FIRST + 1);
        expect(storedTexts(folder)).toBe(ANSWERED_FIRST);
      },
      { timeout: 50_000 },
    );
    first.child.kill(signal);
    expect(await first.exit).toEqual(exit);

    expect(await start(folder, url).exit).toEqual([0, null]);
    expect(asked.toSorted()).toEqual([...TEXTS, asked[ANSWERED_FIRST]].toSorted());
    const lines = TEXTS.map((text, index) => `${text},p${index}\r\n`);
    expect(folder.read("in.extracted.csv")).toBe(`\uFEFFtext,part\r\n${lines.join("")}`);
  });
});
