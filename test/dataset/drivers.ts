// One driver for each kind of Dataset. They take the same records and config, and have the same methods:
//   configure(config)   put(records)   run()   get(id)   evaluate(options)   runOnOwnOutput()
//   asCompared(): the config, in the form that evaluate's option `compare` takes
// Those that keep state between runs also have edit(id, values), review(flags) and serve(flags).
import { evaluate, extract } from "../../src/index.js";
import { cli, ioOf, scratch } from "../support/cli.js";
import { text, viewId } from "../support/data-model.js";
import { csvOf, rowsIn } from "../support/reviewing.js";
import { ScriptedModel } from "../support/scripted-model.js";
import { VirtualClock } from "../support/virtual-clock.js";
import { World } from "../support/world.js";

const COLUMNS = ["id", "description", "longText", "site", "mode", "coded", "component", "tags", "cost"];
const LISTS = ["tags"];

const words = (line) => line.split(" ").filter(Boolean);
const cellOf = (value) => (Array.isArray(value) ? JSON.stringify(value) : (value ?? ""));

/** The library's options for `evaluate`, as the command's flags. */
function flagsOf({ label = {}, listedIn = [], ...rest }) {
  return [
    ...Object.entries(label).map(([property, source]) => `--label ${property}=${source}`),
    ...listedIn.map(({ source }) => `--listed-in ${source}`),
    ...Object.entries(rest).map(([name, value]) => `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()} ${value}`),
  ].join(" ");
}

/** While a page is served, short waits end at once and deadlines never come. */
function servingClock(clock) {
  const after = (delayMs, callback) => {
    const timer = delayMs <= 5000 ? setImmediate(() => callback(clock.advance(delayMs))) : undefined;
    return () => clearImmediate(timer);
  };
  return { now: clock.now, random: clock.random, after };
}

/** What a view and a file share: both are worked on with the command line. */
class CommandDriver {
  folder = scratch();
  asCompared = () => "c.yaml";

  async evaluate(options = {}) {
    const { json, stderr } = await this.command(`eval ${this.evalTarget} ${flagsOf(options)} --json`);
    return { ...json, warnings: stderr.split("\n") };
  }

  review = (flags, io) => this.command(`review ${this.reviewTarget} --reviewer anna ${flags}`, io);

  /** Starts the review page's server. `post` calls its API, and `stop` is Ctrl-C. */
  async serve(flags = "") {
    const interrupt = new AbortController();
    const io = { clock: servingClock(this.clock), signal: interrupt.signal, transport: this.world?.project.transport };
    let ended;
    const printed = await new Promise((onStdout) => {
      ended = this.review(`${flags} --port 0 --json`, { ...io, onStdout });
    });
    const url = new URL(JSON.parse(printed).url);
    const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
    return {
      post: async (name, body) =>
        (await fetch(`${url.origin}/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) })).json(),
      stop() {
        interrupt.abort();
        return ended;
      },
    };
  }
}

export class ViewDriver extends CommandDriver {
  world = new World({ properties: { mode: text, coded: text, cost: { type: { type: "float64" } } } });
  model = this.world.model;
  clock = this.world.clock;
  evalTarget = "";
  reviewTarget = "";

  configure(config) {
    const properties = config.extraction.properties.map(({ type, ...property }) => property);
    const inProject = { agent: { externalId: "extractor_agent" }, view: viewId("WorkOrder") };
    this.folder.write(
      "c.yaml",
      JSON.stringify({ ...inProject, ...config, extraction: { ...config.extraction, properties } }),
    );
    this.world.deploy(this.folder.read("c.yaml"));
  }

  put(records) {
    this.world.later().put(Object.fromEntries(records.map(({ id, ...values }) => [id, values])));
  }

  edit = (id, values) => this.put([{ id, ...values }]);
  /** A day later, as a pipeline waits that long to train on a few new labels. */
  run = () => this.world.later(25 * 60).call();
  runOnOwnOutput = () => this.world.later().call({ resetState: true });
  command = (line, io) => cli(words(line), { ...ioOf(this.world.later()), cwd: this.folder.cwd, ...io });

  get(id, property = "mode") {
    if (this.stateAt !== this.clock.now()) {
      [this.state, this.stateAt] = [this.world.table(), this.clock.now()];
      this.decisions = Object.values(this.world.table("_reviews")).filter(({ taken_back }) => !taken_back);
    }
    const { status, last_value, confidence = null } = this.state[`plant:${id}`]?.properties?.[property] ?? {};
    const value = this.world.get(id)[property] ?? null;
    // A decision has its own row, and stands over the state's.
    const isRefused = this.decisions.some((one) => one.instance_external_id === id && one.after === null);
    return { value, held: status === "held" && value === null && !isRefused ? last_value : null, confidence };
  }
}

export class FileDriver extends CommandDriver {
  clock = new VirtualClock();
  model = new ScriptedModel(this.clock);
  records = new Map();
  evalTarget = "in.csv --config c.yaml";
  reviewTarget = "in.csv --config c.yaml";

  configure = (config) => this.folder.write("c.yaml", JSON.stringify(config));

  put(records) {
    for (const record of records) this.records.set(record.id, { ...this.records.get(record.id), ...record });
    const rowOf = (record) => Object.fromEntries(COLUMNS.map((name) => [name, cellOf(record[name])]));
    this.folder.write("in.csv", csvOf([...this.records.values()].map(rowOf)));
  }

  edit(id, values) {
    const cells = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, cellOf(value)]));
    this.folder.write(
      "in.extracted.csv",
      csvOf(this.output().map((row) => (row.id === id ? { ...row, ...cells } : row))),
    );
  }

  async run() {
    this.evalTarget = "in.extracted.csv --config c.yaml";
    return (await this.command("extract in.csv --config c.yaml --json")).json;
  }

  runOnOwnOutput = async () =>
    (await this.command("extract in.extracted.csv --config c.yaml --out next.csv --json")).json;

  command(line, io) {
    this.clock.advance(600_000);
    this.model.forget();
    return cli(words(line), { cwd: this.folder.cwd, clock: this.clock, model: this.model, ...io });
  }

  output() {
    const csv = this.folder.read("in.extracted.csv");
    if (this.parsed?.csv !== csv) this.parsed = { csv, rows: rowsIn(csv) };
    return this.parsed.rows;
  }

  get(id, property = "mode") {
    const row = this.output().find((each) => each.id === id);
    const read = (cell) => (!cell ? null : LISTS.includes(property) ? JSON.parse(cell) : cell);
    const confidence = row[`${property}Confidence`];
    return {
      value: read(row[property]),
      held: read(row[`${property}Suggestion`]),
      confidence: confidence ? +confidence : null,
    };
  }
}

export class ArrayDriver {
  clock = new VirtualClock();
  model = new ScriptedModel(this.clock);
  records = new Map();

  configure(config) {
    this.config = config;
  }

  put(records) {
    for (const record of records) this.records.set(record.id, { ...this.records.get(record.id), ...record });
  }

  asCompared = () => this.config;

  /** A rejection is given as the commands give it. */
  call(work, records, options) {
    const { config, model, clock } = this;
    model.forget();
    const working = work(records, { config, model, clock, env: {}, ...options });
    return clock.run(working).catch(({ message }) => ({ status: "failure", message }));
  }

  async run() {
    this.result = await this.call(extract, [...this.records.values()]);
    return this.result;
  }

  evaluate = (options) => this.call(evaluate, this.result ? this.stored() : [...this.records.values()], options);
  runOnOwnOutput = () => this.call(extract, this.stored());

  /** The records as a program stores them: each extracted value with its source. */
  stored() {
    return [...this.records.values()].map((record, index) => {
      const values = Object.entries(this.result.records[index].values);
      const filled = values.filter(([name, value]) => value !== null && record[name] === undefined);
      const fields = filled.flatMap(([name, value]) => Object.entries({ [name]: value, [`${name}Source`]: "model" }));
      return { ...record, ...Object.fromEntries(fields) };
    });
  }

  get(id, property = "mode") {
    const { values, held, confidence } = this.result.records[[...this.records.keys()].indexOf(id)];
    return { value: values[property], held: held[property] ?? null, confidence: confidence[property] ?? null };
  }
}
