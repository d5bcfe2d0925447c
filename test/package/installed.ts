import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it } from "vitest";
import { answerText, recordsIn } from "../support/scripted-model.js";

const valuesIn = (text) => ({
  equipmentTag: /[A-Z]-\d{3}/.exec(text)?.[0] ?? null,
  pressure: /\d+ kPa/.exec(text)?.[0] ?? null,
});

/** A user's project outside the checkout, with a mock model. `source` gives what it hands to `npm install`. */
export function installedFrom(source) {
  const cwd = mkdtempSync(join(tmpdir(), "ai-extractor-package-"));
  const asked = [];
  const model = createServer(async (request, response) => {
    const records = recordsIn((await json(request)).messages);
    asked.push(...records);
    const content = answerText(records, valuesIn);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });

  function environment() {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local)|CDF_|IDP_|OPENAI_|AZURE_|FORCE_COLOR)/.test(name),
    );
    return {
      ...Object.fromEntries(inherited),
      OPENAI_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
      OPENAI_MODEL: "mock",
    };
  }

  async function run(program, ...argv) {
    const { stdout } = await promisify(execFile)(program, argv, { cwd, env: environment() }).catch((error) => {
      throw new Error(`${error.message}${error.stdout}`);
    });
    return stdout;
  }

  beforeAll(async () => {
    await new Promise((resolve) => model.listen(0, "127.0.0.1", resolve));
    writeFileSync(join(cwd, "package.json"), '{"private": true, "type": "module"}');
    await run("npm", "install", await source(run, cwd));
  }, 900_000);

  afterAll(() => {
    model.close();
    rmSync(cwd, { recursive: true, force: true });
  });

  return { cwd, asked, environment, run };
}

export function itServesPrograms({ cwd, run }) {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync("docs/reference/library.md", "utf8"));
  const script = (code) => run("node", "--input-type=module", "-e", code);

  it("compiles programs under strict, and runs the manual's example", async () => {
    const ofUsers = (file) => readFileSync(file, "utf8").replace("../../src/index.js", "ai-property-extractor");
    const programs = {
      "example.ts": example,
      "released.ts": ofUsers("test/compatibility/consumer.ts"),
      "typed.ts": ofUsers("test/library/typed.ts"),
    };
    for (const [name, code] of Object.entries(programs)) writeFileSync(join(cwd, name), code);
    const flags = "--strict --module nodenext --target es2023 --types node --typeRoots".split(" ");
    const modules = join(process.cwd(), "node_modules");
    await run(join(modules, ".bin/tsc"), ...Object.keys(programs), ...flags, join(modules, "@types"));

    const promised = [...example.matchAll(/console\.log.*\/\/ (.*)/g)].map(([, output]) => output);
    expect((await run("node", "example.js")).trim().split("\n")).toEqual(promised);
  });

  it("runs handle", async () => {
    const code = 'import { handle } from "ai-property-extractor"; console.log(JSON.stringify(await handle({})))';
    expect(JSON.parse(await script(code))).toMatchObject({
      code: "invalid_config",
      message: expect.stringContaining("CDF_URL"),
    });
  });

  it("loads neither SQLite nor the local model for a program that needs neither", async () => {
    const refuse = `import { readFileSync } from "node:fs";
      export function load(url, context, next) {
        const isLocalModel = url.includes("/dist/chunks/") && readFileSync(new URL(url), "utf8").includes("function createLocalModel");
        if (isLocalModel || /libsql|llama/.test(url)) throw new Error("Loaded " + url);
        return next(url, context);
      }`;
    writeFileSync(join(cwd, "refuse.js"), refuse);
    const using = (llm) =>
      script(`(await import("node:module")).register("./refuse.js", import.meta.url);
        const { extract } = await import("ai-property-extractor");
        const config = { llm: ${JSON.stringify(llm)}, extraction: { textProperty: "text", properties: ["equipmentTag"] } };
        console.log((await extract([{ text: "P-101" }], { config })).records[0].values.equipmentTag);`);
    expect(await using({})).toBe("P-101\n");
    await expect(using({ provider: "local", model: "./none.gguf" })).rejects.toThrow("Loaded ");
  });
}
