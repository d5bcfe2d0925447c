import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { openView } from "../../src/pipeline/operate/dataset.js";
import { DecisionLog } from "../../src/review/decision-log.js";
import { Queue } from "../../src/review/queue.js";
import { Call } from "../../src/run/call.js";
import { cli, ioOf, scratch } from "./cli.js";
import { CodedWorld } from "./coded.js";

/** No coded records, so `minAccuracy` holds every answer of a model that is right this often. */
export async function heldWorld({ count = 6, shareRight = 1, property = {}, config = {} } = {}) {
  const world = new CodedWorld({ property: { minAccuracy: 0.9, ...property }, config });
  world.useModel(shareRight);
  const records = world.add("wo", count);
  const result = await world.later().call();
  return { world: world.later(), records, result };
}

export const rowsIn = (csv) => parse(csv, { columns: true, bom: true });
export const csvOf = (rows, options = {}) => stringify(rows, { header: true, ...options });

/** Fills a sheet's rows as someone would who knows the right value of each text. */
export const answered = (rows, truthOf) =>
  rows.map((row) =>
    truthOf(row.text) === row.value ? { ...row, correct: "yes" } : { ...row, rightValue: truthOf(row.text) },
  );

/** Commands against a world, in a folder of their own. */
export function reviewerOf(world, name = "anna") {
  const folder = scratch();
  const run = (line) =>
    cli(line.split(" "), { ...ioOf(world), env: { ...world.project.env, USER: name }, cwd: folder.cwd });
  return { ...folder, run, ...sheetsOf(folder, (line) => run(`review ${line}`)) };
}

export function sheetsOf(folder, review) {
  return {
    async sheet(options = "") {
      const { code, stderr } = await review(`--export sheet.csv --yes ${options}`.trim());
      if (code !== 0) throw new Error(stderr);
      return rowsIn(folder.read("sheet.csv"));
    },
    handIn(rows, options) {
      folder.write("filled.csv", csvOf(rows, options));
      return review("--import filled.csv --json");
    },
  };
}

/** The queue that the page is served, with each method driven on the world's clock. */
export async function queueOf(world, { reviewer = "anna", ...request } = {}) {
  const call = new Call({ maxRuntimeSeconds: 86_400 }, world.options());
  const open = async () => Queue.open(await DecisionLog.open(await (await openView(call)).review(), reviewer), request);
  const queue = await world.clock.run(open());
  let made = 0;
  const decide = (item, verdict, id = `${reviewer}-${++made}`) => queue.decide([{ id, item: item.id, verdict }]);
  return {
    queue,
    start: decide,
    items: async (filter = {}) => (await world.clock.run(queue.page({ filter, limit: 500 }))).items,
    decide: async (...decision) => (await world.clock.run(decide(...decision)))[0],
  };
}

/** Starts `review` on the real clock, and talks to its server as the page does. `stop` is Ctrl-C. */
export async function openPage(review) {
  const interrupt = new AbortController();
  let ended;
  const printed = await new Promise((onStdout) => {
    ended = review("--port 0 --json", { clock: undefined, signal: interrupt.signal, onStdout });
  });
  const url = new URL(JSON.parse(printed).url);
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  const post = async (name, body) =>
    (await fetch(`${url.origin}/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
  return {
    post,
    items: async () => (await post("page", { filter: {}, limit: 500 })).items,
    decide: async (item, verdict, id = item.id) =>
      (await post("decide", { decisions: [{ id, item: item.id, verdict }] })).outcomes[0],
    stop() {
      interrupt.abort();
      return ended;
    },
  };
}
