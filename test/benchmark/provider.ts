import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { completionFor } from "./plant.js";

/* An OpenAI-compatible model, in a process of its own so that the local project's work cannot delay it. */

const [latencyMs, admitted] = process.argv.slice(2).map(Number);
const counts = { modelCalls: 0, throttled: 0, asked: 0 };
let running = 0;

async function complete(request) {
  const [{ messages, response_format }] = await Promise.all([json(request), sleep(latencyMs)]);
  const { text, recordCount } = completionFor(messages, response_format?.json_schema?.schema);
  counts.modelCalls++;
  counts.asked += recordCount;
  return { choices: [{ message: { role: "assistant", content: text }, finish_reason: "stop" }] };
}

const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
  const reply = (status, body) =>
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  // No Retry-After and no rate-limit headers: the limit has to be found from 429s alone.
  if (running >= admitted) {
    counts.throttled++;
    return reply(429, { error: { message: "Too many requests at once.", code: "rate_limit_exceeded" } });
  }
  running++;
  try {
    reply(200, await complete(request));
  } catch (error) {
    reply(500, { error: { message: String(error) } });
  } finally {
    running--;
  }
});

server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}/v1`));
process.on("message", () => process.send(counts));
process.on("disconnect", () => process.exit());
