import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { parse } from "csv-parse/sync";
import { parse as parseYaml } from "yaml";
import { LabelSample, TrainedModel, templateHash, textKey } from "../../src/learn/index.js";
import { fitSteps } from "../../src/learn/learners/fit.js";
import { fitted } from "../learn/records.js";
import { flatteringAuditors, truthfulAudits } from "./audits.js";
import { withNames } from "./learning-names.js";
import { easyOnes, noCode, randomPart, templateCopies, unlikeTexts } from "./learning-shifts.js";
import { calibratedWith, coded, mean, scriptedModel, shuffled, timed, trainedOn, written } from "./learning-trials.js";
import { atLeast, atMost, count, under } from "./targets.js";
import { costShares, costSharesFromNothing, countShares, trends } from "./totals.js";

const CASES = {
  ...{ small, spans, narratives, noise, models, random, chosen, templates, unlike },
  ...{ names: classNames, nothing, rare, growth, update, untuned },
  ...{ audits, stopping, cap, shares, costs, trend, draws },
};
const command = new Command("npm run benchmark:learning --")
  .description("Scores and times the learners on public records, beside scikit-learn where Python has it.")
  .argument("[cases...]", `any of ${Object.keys(CASES).join(", ")}; all but draws by default`)
  .requiredOption("--data <folder>", "the folder with mine_injuries_dev.csv and the other sets")
  .option("--python <file>", "a Python that has scikit-learn", "python3")
  .parse();
const options = command.opts();

const share = (number) => number.toFixed(3);
const tenths = (number) => number.toFixed(1);

function print(title, { measured, target = "", isMet = true }, theirs = "") {
  console.log(`| ${title} | ${measured} | ${target}${isMet ? "" : " MISSED"} | ${theirs} |`.replace(/ {2,}/g, " "));
  if (!isMet) process.exitCode = 1;
}

function examplesOf(file, column, read = (cell) => cell) {
  const name = file.startsWith("excavator") ? file : `${file}_dev`;
  return parse(readFileSync(join(options.data, `${name}.csv`)), { columns: true })
    .filter((row) => row[column] !== "")
    .map((row) => ({ id: row.externalId, text: row.description, value: read(row[column]), measures: true }));
}

const injuries = () => examplesOf("mine_injuries", "bodyPart");

/** The same texts in five folds, or ten if they are few, and then one fit of them all. Undefined without scikit-learn. */
function scikitLearn(heldOut, unseen = []) {
  const keys = heldOut.map(({ text }) => textKey(text));
  const ranks = new Map([...new Set(keys)].map((key, rank) => [key, rank]));
  const input = JSON.stringify({
    texts: heldOut.map(({ text }) => text),
    labels: heldOut.map(({ label }) => label),
    folds: keys.map((key) => ranks.get(key) % (ranks.size > 1000 ? 5 : 10)),
    unseen: unseen.map(({ text }) => text),
  });
  const { status, stdout } = spawnSync(options.python, ["test/benchmark/learning.py"], { input, maxBuffer: 1e8 });
  return status === 0 ? JSON.parse(stdout) : undefined;
}

const shareRight = (answers, labels) => mean(answers.map((answer, row) => answer === labels[row]));

function printSpeed(seconds, theirs, times) {
  const speed = theirs ? atMost(theirs.seconds / times, seconds, tenths, "s") : { measured: tenths(seconds) };
  print("CPU to cross-validate, train and calibrate", speed, theirs && tenths(theirs.seconds));
}

function small() {
  for (const [file, column, floor] of [
    ["failure_modes", "failureMode", 0.63],
    ["maintie", "activityType", 0.88],
    ["pipeline_incidents", "cause", 0.67],
  ]) {
    const { heldOut } = trainedOn("class", examplesOf(file, column));
    const labels = heldOut.map(({ label }) => label);
    const theirs = scikitLearn(heldOut);
    const verdict = atLeast(floor, mean(heldOut.map(({ learner }) => learner.right)), share, "right");
    print(`${column}, cross-validated`, verdict, theirs && share(shareRight(theirs.heldOut, labels)));
  }
}

function spans() {
  const { heldOut } = trainedOn("texts", examplesOf("maintie", "physicalObjects", JSON.parse));
  const found = heldOut.map(({ label, learner }) => label.filter((item) => learner.value?.includes(item)).length);
  const sizes = heldOut.map(({ label, learner }) => label.length + (learner.value?.length ?? 0));
  print("physicalObjects, cross-validated", atLeast(0.78, (2 * mean(found)) / mean(sizes), share, "F1"));
}

function narratives() {
  const [examples, unseen] = [injuries().slice(0, 10_000), injuries().slice(-2000)];
  const { result: trained, seconds } = timed(() => trainedOn("class", examples));
  const coding = timed(() => coded(trained, unseen));
  const theirs = scikitLearn(trained.heldOut, unseen);
  const labels = unseen.map(({ value }) => value);
  const right = mean(coding.result.map(({ right }) => right));
  print(
    "bodyPart, 10,000 labels",
    atLeast(0.775, right, share, "right"),
    theirs && share(shareRight(theirs.unseen, labels)),
  );
  const passed = written(trained.calibration, coding.result, 0.9);
  print("Written under minAccuracy 0.9", atLeast(0.67, passed.share, share, ""));
  print("Of those, right", atLeast(0.89, passed.right, share, ""));
  print("Mean confidence, off by", atMost(0.03, Math.abs(passed.confidence - passed.right), share, ""));
  printSpeed(seconds, theirs, 3);
  print("Records coded in a CPU second", atLeast(5000, unseen.length / coding.seconds, count, ""));
  const { property } = trained;
  const quoting = timed(() => unseen.map(({ text }) => property.reasons(text, property.answer(text).value)));
  print("The same, with evidence", { measured: count(unseen.length / quoting.seconds) });
}

/** The floors are the release 0.2.0's figures on the same draws, plus the goal's points at 50 labels. */
function classNames() {
  const modes = [examplesOf("failure_modes", "failureMode"), { 50: 0.382 + 0.1, 350: 0.635 }];
  const described = parseYaml(readFileSync("examples/eval/failure-modes.best.yaml", "utf8")).extraction.properties[0];
  printAll(
    withNames("failureMode", ...modes),
    withNames("failureMode with descriptions", ...modes, described.allowedValues),
    withNames("activityType", examplesOf("maintie", "activityType"), { 50: 0.752 + 0.05, 500: 0.885 }),
    withNames("bodyPart", injuries().slice(8000), { 50: 0.43 + 0.12, 500: 0.686 }),
  );
}

function nothing() {
  costSharesFromNothing(
    injuries(),
    examplesOf("excavator_work_orders", "costAud", Number).map(({ value }) => value),
    print,
  );
}

/** Hundreds of classes, most of them rare: the body part, joined with the first of these words in the text. */
function rareInjuries() {
  const event = /\b(slip|fell|fall|lift|cut|struck|hit|caught|pinch|step|pull|weld|rock|bolt|truck|belt)/i;
  return injuries().map((own) => ({ ...own, value: `${own.value} ${event.exec(own.text)?.[0].toLowerCase()}` }));
}

function rare() {
  const [examples, unseen] = [rareInjuries().slice(0, 5000), rareInjuries().slice(-2000)];
  const { result: trained, seconds } = timed(() => trainedOn("class", examples));
  const theirs = scikitLearn(trained.heldOut, unseen);
  const floor =
    theirs &&
    shareRight(
      theirs.unseen,
      unseen.map(({ value }) => value),
    );
  const right = mean(coded(trained, unseen).map(({ right }) => right));
  const classes = new Set(examples.map(({ value }) => value)).size;
  print(`5,000 labels in ${classes} classes`, atLeast(floor ?? 0, right, share, "right"), theirs && share(floor));
  printSpeed(seconds, theirs, 4);
}

function growth() {
  const classes = new Set([...new Set(rareInjuries().map(({ value }) => value))].slice(0, 300));
  const examples = rareInjuries().filter(({ value }) => classes.has(value));
  const [few, many] = [2000, 8000].map((labels) => timed(() => trainedOn("class", examples.slice(0, labels))).seconds);
  print("CPU seconds for 2,000 labels in 300 classes", { measured: tenths(few) });
  print("For 8,000", atMost(4 * few, many, tenths, "s"));
}

/** Both times include storing the model, and an update's includes loading it. */
function update() {
  const [examples, unseen] = [injuries(), injuries().slice(-2000)];
  const setsOf = (labels) => [{ name: "it", shape: "class", examples: examples.slice(0, labels) }];
  const full = timed(() => fitted(setsOf(9800)).save());
  const updated = (labels) => fitted(setsOf(labels), { earlier: TrainedModel.load(full.result) });
  const { seconds } = timed(() => updated(9801).save());
  print("CPU for one more label after 9,800", atMost(full.seconds / 5, seconds, share, "s"));
  const property = updated(10_000).properties.get("it");
  const right = mean(unseen.map(({ text, value }) => property.answer(text).value === value));
  print("After an update with 200 more", atLeast(0.775, right, share, "right"));
}

/** No default was chosen on these columns. */
function untuned() {
  for (const [file, column] of [
    ["maintie", "problemType"],
    ["pipeline_incidents", "itemInvolved"],
    ["pipeline_incidents", "releaseType"],
    ["pipeline_incidents", "ignited"],
    ["excavator_work_orders", "orderType"],
  ]) {
    const examples = [...new Map(examplesOf(file, column).map((own) => [templateHash(own.text), own])).values()];
    const { heldOut } = trainedOn("class", examples);
    const theirs = scikitLearn(heldOut);
    const floor =
      theirs &&
      shareRight(
        theirs.heldOut,
        heldOut.map(({ label }) => label),
      );
    const right = mean(heldOut.map(({ learner }) => learner.right));
    print(
      `${column}, ${count(examples.length)} labels`,
      atLeast(floor ?? 0, right, share, "right"),
      theirs && share(floor),
    );
  }
}

function noise() {
  const [examples, unseen] = [injuries().slice(0, 1000), injuries().slice(1000, 3000)];
  for (const isCopied of [true, false]) {
    const copies = [1, 2, 3].flatMap((copy) => {
      const others = shuffled(examples, isCopied ? 0 : copy);
      return examples.map((own, row) => ({ ...own, id: `${own.id}-${copy}`, value: others[row].value }));
    });
    const trained = trainedOn("class", copies);
    const passed = written(trained.calibration, coded(trained, isCopied ? unseen : [...unseen, ...examples]), 0.9);
    print(
      `Shuffled labels, three repeats ${isCopied ? "coded alike" : "coded apart"}`,
      atMost(0.02, passed.share, share, "written"),
    );
  }
}

function models() {
  const [labels, unseen] = [injuries().slice(0, 2000), injuries().slice(-2000)];
  const trained = trainedOn("class", labels);
  const alone = mean(coded(trained, unseen).map(({ right }) => right));
  print("bodyPart, 2,000 labels", { measured: share(alone) });
  for (const accuracy of [0.2, 0.88]) {
    const model = scriptedModel(accuracy, labels, 1);
    const decisions = coded({ ...trained, calibration: calibratedWith(model, trained) }, unseen, model);
    const floor = accuracy < alone ? alone - 0.02 : accuracy;
    print(
      `With a model that is ${accuracy} right`,
      atLeast(floor, mean(decisions.map(({ right }) => right)), share, "right"),
    );
    print("Records spared", atLeast(1 / 3, mean(decisions.map(({ source }) => source !== "model")), share, ""));
  }
}

/** The defaults were chosen on the first half. */
const laterInjuries = () => injuries().slice(6000);

function printAll(...rows) {
  for (const row of rows.flat()) print(...row);
}

function random() {
  printAll(randomPart(laterInjuries()));
}

function chosen() {
  for (const column of ["activityType", "problemType"]) printAll(noCode(column, examplesOf("maintie", column)));
  printAll(easyOnes(laterInjuries()));
}

function templates() {
  printAll(templateCopies(laterInjuries()));
}

function unlike() {
  printAll(
    unlikeTexts("failureMode", examplesOf("failure_modes", "failureMode"), injuries()),
    unlikeTexts("activityType", examplesOf("maintie", "activityType"), injuries()),
    unlikeTexts("bodyPart", laterInjuries().slice(0, 2000), examplesOf("maintie", "activityType")),
  );
}

function audits() {
  truthfulAudits(examplesOf, print);
}

function stopping() {
  flatteringAuditors(print);
}

/** Run it alone for its memory. The labels are real narratives, each with the end of another. */
function cap() {
  const real = injuries();
  const sample = new LabelSample();
  const choosing = timed(() => {
    for (let row = 0; row < 500_000; row++) {
      const { text, value } = real[row % real.length];
      sample.add({
        id: `n${row}`,
        text: `${text} ${real[row % 11_987].text.slice(-20)}`,
        value,
        measures: true,
        recency: row,
      });
    }
    return sample.chosen();
  });
  const steps = fitSteps([{ name: "it", shape: "class", examples: choosing.result }]);
  const pauses = [];
  while (!pauses.at(-1)?.result.done) pauses.push(timed(() => steps.next()));
  const bytes = pauses.at(-1).result.value.save();
  const loading = timed(() => TrainedModel.load(bytes).properties.get("it"));
  const searching = timed(() => real.slice(0, 1000).map(({ text }) => loading.result.nearest(text, 5)));
  const lengths = pauses.map(({ seconds }) => seconds);
  print("CPU seconds to choose among 500,000 labels", { measured: tenths(choosing.seconds) });
  print(`CPU seconds to train on ${count(choosing.result.length)}`, {
    measured: tenths(mean(lengths) * lengths.length),
  });
  print("Longest step, in CPU seconds", { measured: share(Math.max(...lengths)) });
  print("Megabytes stored", { measured: tenths(bytes.length / 1e6) });
  print("CPU to load them", under(1, loading.seconds, share, "s"));
  print("CPU seconds to find neighbours 1,000 times", { measured: tenths(searching.seconds) });
  print("Peak memory of this process", under(512, process.resourceUsage().maxRSS / 1000, count, "MB"));
}

function shares() {
  countShares(injuries(), print);
}

function orderCosts() {
  const orders = parse(readFileSync(join(options.data, "excavator_work_orders.csv")), { columns: true });
  return orders.map(({ costAud }) => Number(costAud));
}

function costs() {
  costShares(injuries(), orderCosts(), print);
}

function trend() {
  trends(injuries(), orderCosts(), print);
}

/** Of 200 draws, 10 may be expected to miss, and more than 15 would show that the bound is broken. */
function draws() {
  // Six classes in place of 46 keep it to minutes.
  const common = /^(FINGER|BACK|KNEE|HAND|EYE)/;
  const examples = injuries().map((own) => ({ ...own, value: common.test(own.value) ? own.value : "OTHER" }));
  const [pool, unseen] = [examples.slice(0, 8000), examples.slice(8000, 10_000)];
  const outcomes = Array.from({ length: 200 }, (_, seed) => {
    const trained = trainedOn("class", shuffled(pool, seed).slice(0, 300));
    const decisions = coded(trained, unseen);
    return [0.85, 0.9].map((accuracy) => written(trained.calibration, decisions, accuracy));
  });
  [0.85, 0.9].forEach((accuracy, at) => {
    const misses = outcomes.filter((own) => own[at].right < accuracy).length;
    print(`200 draws of 300 labels that miss ${accuracy}`, atMost(15, misses, count, ""));
    print("Mean share written", { measured: share(mean(outcomes.map((own) => own[at].share))) });
  });
}

const names = command.args.length > 0 ? command.args : Object.keys(CASES).slice(0, -1);
const unknown = names.find((name) => !Object.hasOwn(CASES, name));
if (unknown) command.error(`There is no case "${unknown}". Use any of ${Object.keys(CASES).join(", ")}.`);
console.log("| Case | Measured | Target | scikit-learn |\n|---|---|---|---|");
for (const name of names) CASES[name]();
