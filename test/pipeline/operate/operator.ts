import { cli } from "../../support/cli.js";
import { never, World } from "../../support/world.js";

export const extracting = (properties, config = {}, more = {}) =>
  new World({ config: { ...config, extraction: { properties, ...config.extraction } }, ...more });

/** Runs a command line, split at spaces unless it is a list, against a world. */
export function command(world, line, io = {}) {
  const { env, clock, model, transport } = world.options();
  return cli(Array.isArray(line) ? line : line.split(" "), { env, clock, model, transport, ...io });
}

/** The JSON of a command that must succeed. */
export async function answerTo(world, line, io) {
  const { code, json } = await command(world, `${line} --json`, io);
  if (code !== 0) throw new Error(`${line} failed: ${JSON.stringify(json)}`);
  return json;
}

export const isWrite = ({ method, path }) => method === "POST" && !/\/(byids|query|sync|list)$/.test(path);

/** Runs a command that dies at its nth request, and lets its lease run out. False if it ended before that. */
export async function killedAt(world, line, nth, when) {
  const { intercept } = world;
  let count = 0;
  world.intercept = async (request, send) => {
    if (++count < nth) return intercept(request, send);
    if (count === nth && when === "after") await send();
    return never();
  };
  await command(world, line);
  world.intercept = intercept;
  world.later();
  return count >= nth;
}
