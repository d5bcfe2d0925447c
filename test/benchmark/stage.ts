import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { LocalProject } from "../../src/cdf/emulator/project.js";
import { serve } from "../../src/cdf/emulator/server.js";
import { changedSince, isRight, PIPELINE } from "./plant.js";
import { removeProject } from "./states.js";

export const MODEL_MS = 1000;
export const CDF_MS = 40;
/** As handler.py starts Node. */
const YOUNG_HEAP = "--max-semi-space-size=16";

/** A local project in a file, and calls of the function's bundle against it. */
export class Stage {
  constructor(path, { node, bundle }) {
    Object.assign(this, { path, node, bundle, project: LocalProject.open(path) });
  }

  /** One call for each pipeline, side by side. Requests and questions are counted by the servers. */
  async measure({ admitted = 32, habits, pipelines = [PIPELINE], payload = {}, cleansUp, ...expectation } = {}) {
    this.#dateCleanUp(cleansUp ? 0 : Date.now());
    const [cdf, provider] = await Promise.all([serveCdf(this.project), serveModel({ admitted, ...habits })]);
    try {
      const env = { ...this.project.env, CDF_URL: cdf.url, OPENAI_BASE_URL: provider.url };
      await sleep(2);
      const startMs = Date.now();
      const calls = await Promise.all(
        pipelines.map((id) => this.call({ ...payload, ExtractionPipelineExtId: id }, env)),
      );
      const seconds = (Date.now() - startMs) / 1000;
      const written = this.countWritten(startMs, calls, expectation);
      const ofCalls = {
        calls,
        isCaughtUp: calls.every(({ stopReason }) => stopReason === "caught_up"),
        skipped: sum(calls, "skipped"),
        cpuSeconds: sum(calls, "cpuSeconds"),
        megabytes: Math.max(...calls.map(({ megabytes }) => megabytes)),
      };
      return { seconds, written, rate: written / seconds, ...ofCalls, ...cdf.counts, ...(await provider.counts()) };
    } finally {
      provider.close();
      await cdf.close();
    }
  }

  /** The prepared states are days old, so the daily clean-up would fall into every measurement. */
  #dateCleanUp(timeMs) {
    const rows = "/raw/dbs/ai_extractor_state/tables/extraction_state/rows";
    try {
      const { key, columns } = this.project.api("GET", `${rows}/_metadata`);
      const clean_up = { started_at: new Date(timeMs).toISOString(), has_no_quotes: true };
      this.project.api("POST", rows, { items: [{ key, columns: { ...columns, clean_up } }] });
    } catch (error) {
      if (error.status !== 404) throw error;
    }
  }

  call(payload, env) {
    return gauged(this.node, [YOUNG_HEAP, this.bundle, JSON.stringify(payload)], env);
  }

  /** Reads back every node that changed. It must hold the model's values for its text. */
  countWritten(sinceMs, calls, { count, isGood = isRight, ...expectation }) {
    let written = 0;
    for (const values of changedSince(this.project, sinceMs)) {
      if (!isGood(values, expectation)) throw new Error(`Wrong values were written: ${JSON.stringify(values)}`);
      written++;
    }
    const [updated, failed] = [sum(calls, "updated"), sum(calls, "failed")];
    if (failed > 0 || written !== updated || written !== (count ?? written)) {
      throw new Error(`${written} nodes changed, of ${count ?? updated} expected. ${calls[0].message}`);
    }
    return written;
  }

  close() {
    this.project.close();
    removeProject(this.path);
  }
}

/** Runs Node, and returns the JSON that it prints with its peak memory and CPU time. */
export async function gauged(node, args, env, { cwd, onStart } = {}) {
  const gaugeUrl = new URL("gauge.mjs", import.meta.url).href;
  const child = spawn(node, ["--import", gaugeUrl, ...args], { cwd, env, stdio: ["ignore", "pipe", "pipe", "pipe"] });
  onStart?.(child);
  const end = () => child.kill("SIGKILL");
  process.on("exit", end);
  child.on("close", () => process.off("exit", end));
  const [[output, log, gauge], [code]] = await Promise.all([
    Promise.all(child.stdio.slice(1).map((stream) => text(stream))),
    once(child, "close"),
  ]);
  if (code !== 0) throw new Error(`The call failed.\n${log}${output}`);
  const result = JSON.parse(output);
  for (const warning of result.warnings ?? []) console.error(`  Warning: ${warning}`);
  return { ...result, ...JSON.parse(gauge) };
}

/** The arguments for Node that make one call of the library beside `cli`. */
export const libraryCall = (cli, ...args) => [
  fileURLToPath(new URL("library.mjs", import.meta.url)),
  resolve(dirname(cli), "index.js"),
  ...args,
];

const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);

/** SQLite's time comes on top of the latency. */
export async function serveCdf(project) {
  const counts = { requests: 0, applies: 0, cdfThrottled: 0, kilobytes: 0 };
  const intercept = async (request, next) => {
    counts.requests++;
    if (request.url.endsWith("/models/instances")) counts.applies++;
    await sleep(CDF_MS);
    const response = await next();
    counts.kilobytes += response.body.length / 1000;
    if (response.status === 429) counts.cdfThrottled++;
    return response;
  };
  return { ...(await serve(project, { intercept })), counts };
}

export async function serveModel(habits) {
  const settings = JSON.stringify({ latencyMs: MODEL_MS, ...habits });
  const child = fork(new URL("provider.mjs", import.meta.url), [settings], { execArgv: [] });
  const [url] = await once(child, "message");
  const counts = async () => {
    child.send("counts");
    return (await once(child, "message"))[0];
  };
  return { url, counts, close: () => child.disconnect() };
}
