import { PIPELINE } from "./plant.js";
import { gauged, serveCdf } from "./stage.js";
import { count, holds, under } from "./targets.js";
import { codedView } from "./training.js";

const tenths = (number) => number.toFixed(1);

/** What the page does first: it fetches the top of the queue, and the person confirms one. */
async function firstSteps(url, startMs) {
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get("token")}` };
  const post = async (name, body) =>
    (await fetch(`${origin}/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
  const { items, matching } = await post("page", { filter: {}, limit: 50 });
  const seconds = (Date.now() - startMs) / 1000;
  const outcomes = await post("decide", {
    decisions: [{ id: "one", item: items[0].id, verdict: { kind: "confirm" } }],
  });
  return { seconds, matching, isSaved: JSON.stringify(outcomes).includes('"saved"') };
}

export const REVIEW_CASES = {
  review: {
    title: "review: the first page of 100,000 held values",
    async measure(bench) {
      const held = 100_000 * bench.scale;
      // Fifty coded records cannot vouch for 0.999, so all the others are held.
      const view = await codedView(bench, held + 50, held / 50 + 1, 0.999);
      await view.measure({ count: 0 });
      const cdf = await serveCdf(view.project);
      try {
        const startMs = Date.now();
        let steps;
        const args = [bench.cli, "review", "--pipeline", PIPELINE, "--json"];
        const onStart = (child) =>
          child.stdout.once("data", (chunk) => {
            steps = firstSteps(JSON.parse(chunk).url, startMs).finally(() => child.kill("SIGINT"));
          });
        const result = await gauged(bench.node, args, { ...view.project.env, CDF_URL: cdf.url }, { onStart });
        const { seconds, matching, isSaved } = await steps;
        const verdicts = [
          holds(matching === held && isSaved, "all are in the queue, and a decision is saved"),
          under(5, seconds, tenths, "s"),
          under(500, result.megabytes, count, "MB"),
        ];
        return { run: { ...result, ...cdf.counts, seconds, written: 0, modelCalls: 0 }, verdicts };
      } finally {
        await cdf.close();
      }
    },
  },
};
