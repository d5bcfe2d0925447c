import { LocalProject } from "../../src/cdf/emulator/project.js";
import { handle } from "../../src/index.js";
import { VirtualClock } from "../support/virtual-clock.js";
import { BULK, completionFor, definePlant, deploy, load, MODEL, workOrder } from "./plant.js";

/** Between two writes of the source system. */
export const PAGE_GAP_MS = 300;

/** The extractor itself, in this process and on a virtual clock. */
export class History {
  constructor(path, start) {
    this.path = path;
    this.clock = new VirtualClock({ start });
    this.project = LocalProject.open(path, { clock: this.clock });
  }

  load(count, nodeAt, view) {
    load(this.project, count, nodeAt, { view, beforeEach: () => this.clock.advance(PAGE_GAP_MS) });
  }

  begin(count) {
    definePlant(this.project);
    deploy(this.project, BULK);
    this.load(count, workOrder);
  }

  get options() {
    const { clock, project } = this;
    const complete = async ({ messages, schema }) => {
      await clock.sleep(1000);
      return { text: completionFor(messages, schema).text, finish: "stop" };
    };
    const model = { name: `openai/${MODEL}`, complete };
    return { clock, env: project.env, transport: project.transport, model, log: () => {} };
  }

  /** One call, ten minutes after the last. */
  async call() {
    this.clock.advance(600_000);
    const result = await this.clock.run(handle({}, this.options));
    if (result.status !== "success" || result.failed > 0) throw new Error(`Preparing a state: ${result.message}`);
    return result;
  }

  /** Until the extractor's own writes have passed the cursor. */
  async catchUp() {
    for (let isIdle = false; !isIdle; ) {
      const { processed, skipped, stopReason } = await this.call();
      isIdle = stopReason === "caught_up" && processed + skipped === 0;
    }
  }

  close() {
    this.project.close();
  }
}
