import { Command, InvalidArgumentError } from "commander";
import { simulateLearning } from "./learning/story.js";
import { simulatePrivacy } from "./privacy/story.js";
import { describeFailure, simulate } from "./simulate.js";

function wholeNumber(text) {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number of at most nine digits.");
  return Number(text);
}

const { from, count, seed, learning, privacy } = new Command("npm run simulate --")
  .description("Runs the handler under seeded faults, and checks its promises.")
  .option("--from <seed>", "the first seed", wholeNumber, 0)
  .option("--count <seeds>", "how many seeds", wholeNumber, 10_000)
  .option("--seed <seed>", "replay this one seed, with a trace", wholeNumber)
  .option("--learning", "the stories in which the pipeline learns")
  .option("--privacy", "the stories in which texts are deleted and masked")
  .parse()
  .opts();

const simulateSeed = (learning && simulateLearning) || (privacy && simulatePrivacy) || simulate;
const seeds = seed === undefined ? { from, count } : { from: seed, count: 1 };
const events = {};
const failedChecks = {};
let failedCount = 0;
for (let done = 1; done <= seeds.count; done++) {
  const current = seeds.from + done - 1;
  const journal = await simulateSeed(current, { isTracing: seed !== undefined });
  for (const line of journal.trace) console.log(line);
  for (const [kind, times] of Object.entries(journal.counts)) events[kind] = (events[kind] ?? 0) + times;
  for (const check of new Set(journal.violations.map(({ check }) => check))) {
    failedChecks[check] ??= { seeds: 0, first: current };
    failedChecks[check].seeds++;
  }
  if (journal.violations.length > 0) {
    failedCount++;
    console.log(describeFailure(current, journal));
  }
  if (done % 500 === 0) console.error(`${done} seeds run, ${failedCount} failed`);
}

const { user, system } = process.cpuUsage();
const tally = Object.entries(events).map(([kind, times]) => `${kind} ${times}`);
console.log(`Events: ${tally.sort().join(", ")}`);
if (failedCount > 0) console.table(failedChecks);
console.log(`${failedCount} of ${seeds.count} seeds failed, in ${Math.round((user + system) / 1e6)} s of CPU time.`);
process.exitCode = failedCount > 0 ? 1 : 0;
