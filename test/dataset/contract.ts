import { describe, test } from "vitest";
import { MODES, orders } from "../support/coded.js";
import { sheetsOf } from "../support/reviewing.js";
import { seededRandom } from "../support/virtual-clock.js";
import { ArrayDriver, FileDriver, ViewDriver } from "./drivers.js";

const DRIVERS = { view: ViewDriver, file: FileDriver, array: ArrayDriver };

export const NEEDS_STATE = { array: "The library keeps nothing between calls, so it has no edits and no review." };
export const otherThan = (mode) => MODES.find((other) => other !== mode);

/** Runs a scenario on every kind of Dataset. `except` gives, for each kind that differs by design, the reason. */
export function contract(title, ...rest) {
  const [scenario, { except = {} } = {}] = rest.reverse();
  describe(title, () => {
    for (const [kind, Driver] of Object.entries(DRIVERS)) {
      if (!except[kind]) test(kind, () => scenario(new Orders(new Driver())));
    }
  });
}

/** Work orders in one kind of Dataset. Unless a scenario says otherwise, `mode` is learned with no model. */
class Orders {
  truth = new Map();
  llm = { provider: "none" };

  constructor(driver) {
    for (const name of ["put", "edit", "run", "runOnOwnOutput", "get", "evaluate", "serve"]) {
      this[name] = (...given) => driver[name](...given);
    }
    Object.assign(this, { driver, model: driver.model }, sheetsOf(driver.folder, driver.review));
    this.learn();
  }

  extract(properties, { extraction, ...config } = {}) {
    this.driver.configure({ ...config, extraction: { textProperty: "description", properties, ...extraction } });
  }

  learn(property = {}, config = {}) {
    const mode = { property: "mode", allowedValues: MODES, learnFrom: true, ...property };
    this.extract([mode], { llm: this.llm, ...config });
  }

  /** Has a model answer that is right this often. Call it before `learn`. */
  useModel(shareRight) {
    const random = seededRandom(7);
    this.model.answer = (text) => {
      const mode = this.truth.get(typeof text === "string" ? text : Object.values(text)[0]);
      return { mode: random() < shareRight ? mode : otherThan(mode) };
    };
    this.llm = undefined;
  }

  /** Adds `<prefix>-0` and so on, with the mode in the field `into` if that is given. */
  add(prefix, count, { into, fields, ...options } = {}) {
    const added = orders(count, { seed: this.truth.size + 1, ...options }).map((order, index) => ({
      ...order,
      id: `${prefix}-${index}`,
    }));
    for (const { text, mode } of added) this.truth.set(text, mode);
    this.put(added.map(({ id, text, mode }) => ({ id, description: text, ...fields, ...(into && { [into]: mode }) })));
    return added;
  }

  values = (records, property) => records.map(({ id }) => this.get(id, property).value);
  written = (records) => records.filter(({ id }) => this.get(id).value !== null);
  held = (records) => records.filter(({ id }) => this.get(id).held !== null);
  /** The summary of `mode` in the next run. */
  learning = async () => (await this.run()).learning[0];
}
