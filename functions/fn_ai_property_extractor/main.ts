import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { payloadFromText } from "../../src/base/config/payload.js";
import { messageOf } from "../../src/base/errors.js";
import { useHttpClient } from "../../src/base/http.js";
import { handle } from "../../src/pipeline/run/handle.js";
import { callFromBridge } from "./bridge.js";

export { handle };

const USAGE = `Usage: node extractor.mjs [PAYLOAD]

Runs the AI Property Extractor once. PAYLOAD is a JSON object, or pairs such as dryRun=true,previewLimit=5.
CDF_URL or CDF_CLUSTER, CDF_PROJECT, and CDF_TOKEN or IDP_* come from the environment.
The result goes to stdout and the log to stderr. The exit code is 0 only on success.
`;

function payloadFrom(args: string[]): unknown {
  if (args.length > 1) throw new Error("Give one payload, in quotes.");
  return payloadFromText(args[0] ?? "{}", "The payload");
}

async function callFromShell(args: string[], signal: AbortSignal): Promise<number> {
  if (args[0] === "--help" || args[0] === "-h") {
    process.stdout.write(USAGE);
    return 0;
  }
  const result = await handle(payloadFrom(args), { signal, startedAt: Math.round(performance.timeOrigin) });
  process.stdout.write(`${JSON.stringify(result)}\n`);
  return result.status === "success" ? 0 : 1;
}

async function main(args: string[]): Promise<void> {
  // V8 sizes its heap by the host's memory, and lets garbage grow to three times what is in use.
  setFlagsFromString("--heap-growing-percent=50");
  useHttpClient("undici");
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());
  const call = args[0] === "--bridge" ? callFromBridge(stop) : callFromShell(args, stop.signal);
  const exitCode = await call.catch((error) => {
    process.stderr.write(`${messageOf(error)}\n\n${USAGE}`);
    return 2;
  });
  // A request that the call gave up on may still hold a socket open.
  process.stdout.write("", () => process.exit(exitCode));
}

function isStartedDirectly(): boolean {
  try {
    const started = process.argv[1];
    return started !== undefined && realpathSync(started) === realpathSync(fileURLToPath(import.meta.url));
  } catch {
    return false;
  }
}

if (isStartedDirectly()) void main(process.argv.slice(2));
