// The report's totals, on records whose true classes are known and hidden, over seeded draws.
import { predictionsFor } from "../../src/learn/estimates/terms.js";
import { estimateTotals, sizeOf } from "../../src/learn/estimates/totals.js";
import { spanOf } from "../../src/report/periods.js";
import { changeOf, figureOf, timelineOf } from "../../src/report/trend.js";
import { drawnAudit } from "../learn/audit-draw.js";
import { seededRandom } from "../support/virtual-clock.js";
import { namesIn } from "./learning-names.js";
import { coded, mean, shuffled, trainedOn, written } from "./learning-trials.js";
import { atLeast, atMost } from "./targets.js";

const CODED = 1000;
const points = (share) => (100 * share).toFixed(2);
const share = (number) => number.toFixed(3);

/** The first records are coded, and train a learner, which answers each text once however many audits are drawn. */
function partlyCoded(records) {
  const trained = trainedOn("class", records.slice(0, CODED));
  const answers = new Map(records.slice(CODED).map(({ text }) => [text, trained.property.answer(text)]));
  const property = Object.assign(Object.create(trained.property), { answer: (text) => answers.get(text) });
  return { ...trained, property };
}

/** What each record adds to a report once the records in `chances` have been audited. */
function reportedTerms(records, { property }, chances = new Map(), codedRows = CODED) {
  const facts = records.map(({ id, text, value }, row) => {
    const decision = chances.has(id)
      ? { id, time: "1", audit: "1", answer: { model: "learned/classifier" } }
      : undefined;
    return row < codedRows || decision ? { text, value, source: "person", decision } : { text, value: null };
  });
  const { predictions } = predictionsFor(facts, { learner: property, chances, looksDifferent: false });
  return predictions.map(({ predicted, ...rest }, row) => ({
    ...{ ...rest, amount: records[row].amount ?? 1, predicted: predicted === null ? [] : [predicted] },
    ...(facts[row].source ? { part: "coded", values: [records[row].value] } : { part: "held", values: [] }),
  }));
}

const reported = (...given) => estimateTotals(reportedTerms(...given), "sum");

const exactTotals = (records) =>
  estimateTotals(
    records.map(({ value, amount = 1 }) => ({ amount, part: "coded", values: [value] })),
    "sum",
  );

/** For each of the truly largest classes: by what share of the whole it is off, and whether its interval holds. */
function scored(totals, truth, classes) {
  return truth.values.slice(0, classes).map(({ value, coded }) => {
    const own = totals.values.find((one) => one.value === value);
    const error = Math.abs((own ? sizeOf(own) : 0) / totals.total - coded / truth.total);
    return { error, holds: own?.low <= coded && coded <= own.high, width: (own?.high - own?.low) / totals.total || 0 };
  });
}

const meanOf = (scores, key) => mean(scores.map((one) => one[key]));

function printIntervals(print, scores) {
  print(`Of ${scores.length} intervals, those that hold`, atLeast(0.93, meanOf(scores, "holds"), share, ""));
  print("Their mean width, in points", { measured: points(meanOf(scores, "width")) });
}

export function countShares(examples, print) {
  const draws = Array.from({ length: 30 }, (_, seed) => {
    const records = shuffled(examples, 1000 + seed).slice(0, 5000);
    const [trained, truth] = [partlyCoded(records), exactTotals(records)];
    const { values } = written(trained.calibration, coded(trained, records.slice(CODED)), 0.9);
    const writtenAlone = exactTotals(values.map((value) => ({ value })));
    return {
      ours: scored(reported(records, trained), truth, 10),
      naive: values.length > 0 ? scored(writtenAlone, truth, 10) : [],
    };
  });
  const [ours, naive] = [draws.flatMap(({ ours }) => ours), draws.flatMap(({ naive }) => naive)];
  print("Shares of the ten commonest classes, off by", atMost(0.006, meanOf(ours, "error"), points, "points"));
  print("The same from written values alone", { measured: points(meanOf(naive, "error")) });
  printIntervals(print, ours);
}

/** Nothing is coded. The 200 decisions of an audit by cost are the only labels, beside the names. */
export function costSharesFromNothing(examples, costs, print) {
  const names = namesIn(examples);
  const scores = Array.from({ length: 40 }, (_, seed) => {
    const records = costs.map((amount, row) => ({ ...examples[row], amount }));
    const chances = drawnAudit(records, 200, `from nothing ${seed}`);
    const decided = records.filter(({ id }) => chances.has(id)).map((own) => ({ ...own, measures: false }));
    return scored(reported(records, trainedOn("class", decided, names), chances, 0), exactTotals(records), 5);
  }).flat();
  print(
    "From no labels, the five largest cost shares, off by",
    atMost(0.013, meanOf(scores, "error"), points, "points"),
  );
  printIntervals(print, scores);
}

/** Each learner serves many audits, as an audit is drawn after the training. */
export function costShares(examples, costs, print) {
  const [byCost, evenly] = [[], []];
  for (let fit = 0; fit < 10; fit++) {
    const amounts = shuffled(costs, 100 + fit);
    const records = shuffled(examples, 200 + fit)
      .slice(0, costs.length)
      .map((record, row) => ({ ...record, amount: amounts[row] }));
    const [trained, truth, uncoded] = [partlyCoded(records), exactTotals(records), records.slice(CODED)];
    for (let audit = 0; audit < 20; audit++) {
      const after = (items) => scored(reported(records, trained, drawnAudit(items, 200, `${fit} ${audit}`)), truth, 5);
      byCost.push(...after(uncoded));
      evenly.push(...after(uncoded.map(({ id }) => ({ id }))));
    }
  }
  const evenError = meanOf(evenly, "error");
  print("The five largest cost shares after 200 drawn evenly, off by", { measured: points(evenError) });
  printIntervals(print, evenly);
  print("After 200 drawn by cost", atMost(evenError / 4, meanOf(byCost, "error"), points, "points"));
  printIntervals(print, byCost);
}

/** The trend's axes, as the page has them. */
function trendAxes(terms, days) {
  const values = terms.map(({ part, values, ...rest }) => ({
    ...{ ...rest, after: values },
    ...(part === "coded" ? { source: "person" } : { suggestion: rest.predicted }),
  }));
  const chart = { values, labels: terms.map(({ values, predicted }) => (values.length > 0 ? values : predicted)) };
  return { chart, sum: { amounts: terms.map(({ amount }) => amount) }, over: { labels: days.map((day) => [day]) } };
}

/** Ten years in which the commonest class doubles after five, and the others are steady. */
export function trends(examples, costs, print) {
  const found = {};
  const note = (name, outcome) => {
    found[name] ??= [];
    found[name].push(outcome);
  };
  for (let fit = 0; fit < 5; fit++) {
    const texts = shuffled(examples, 300 + fit).slice(0, costs.length);
    const [trained, classes] = [
      partlyCoded(texts),
      exactTotals(texts)
        .values.slice(0, 5)
        .map(({ value }) => value),
    ];
    for (let audit = 0; audit < 20; audit++) {
      const [random, measure] = [seededRandom(100 * fit + audit + 1), audit % 2 ? "Cost" : "Count"];
      const amounts = shuffled(costs, 100 * fit + audit);
      const records = texts.map((record, row) => ({ ...record, amount: measure === "Cost" ? amounts[row] : 1 }));
      const days = records.map(({ value }) => {
        const half = Number(random() < (value === classes[0] ? 2 / 3 : 1 / 2));
        return new Date(Date.UTC(2010, 0, 1 + 1826 * (half + random()))).toISOString().slice(0, 10);
      });
      const terms = reportedTerms(records, trained, drawnAudit(records.slice(CODED), 200, `${fit} ${audit}`));
      const exact = records.map(({ value, amount }) => ({ amount, part: "coded", values: [value] }));
      for (const unit of ["year", "month"]) {
        const [ours, truth] = [terms, exact].map((own) =>
          timelineOf(trendAxes(own, days), [...days.keys()], spanOf(days), unit),
        );
        for (const value of classes) {
          ours.periods.forEach(({ totals }, place) => {
            const [{ low, high }, { amount }] = [figureOf(totals, value), figureOf(truth.periods[place].totals, value)];
            note(
              `${measure} by ${unit}: intervals that hold`,
              low !== null && low - 1e-6 <= amount && amount <= high + 1e-6,
            );
          });
          const { verdict } = changeOf(ours, value);
          if (value === classes[0]) note(`${measure}: the doubled class is called rising`, verdict === "rising");
          else note(`${measure}: a steady class is called rising or falling`, ["rising", "falling"].includes(verdict));
        }
      }
    }
  }
  for (const [name, outcomes] of Object.entries(found).sort()) {
    const rate = mean(outcomes);
    if (name.endsWith("hold")) print(name, atLeast(0.93, rate, share, ""));
    else print(name, name.includes("steady") ? atMost(0.05, rate, share, "") : { measured: share(rate) });
  }
}
