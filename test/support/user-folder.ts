import { cli, scratch } from "./cli.js";
import { ScriptedModel } from "./scripted-model.js";
import { VirtualClock } from "./virtual-clock.js";

/** A user's folder, with a scripted model. Each command starts a minute after the last, with nothing asked yet. */
export function userFolder(files) {
  const folder = scratch(files);
  const clock = new VirtualClock();
  const model = new ScriptedModel(clock);
  const run = (line, io = {}) => {
    clock.advance(60_000);
    model.forget();
    return cli(line.split(" "), { cwd: folder.cwd, clock, model, ...io });
  };
  return { ...folder, model, run };
}
