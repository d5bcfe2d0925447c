import { describe, expect, it, vi } from "vitest";
import { sleep } from "../../src/base/waiting.js";
import { cli, ioOf } from "../support/cli.js";
import { World } from "../support/world.js";

const DOWNLOAD_MS = 20 * 60_000;

describe("the local model's first download", () => {
  it("shows its progress, and outlasts the call's budget without using it up", async () => {
    const world = new World({ config: { llm: { provider: "local" } } });
    world.putMany(2);
    const downloads = [];
    const createLocalModel = vi.fn((_name, { onDownload }) => ({
      name: "local/test",
      async prepare(signal) {
        if (downloads.includes("ended")) return;
        downloads.push("began");
        onDownload({ label: "Downloading", done: 0, total: 9e8 });
        await sleep(world.clock, DOWNLOAD_MS, signal);
        downloads.push("ended");
      },
      complete: (request, signal) => world.model.complete(request, signal),
      close: async () => {},
    }));
    const { json, stderr } = await cli(["run", "--json"], ioOf(world, { model: undefined, createLocalModel }));
    expect(json).toMatchObject({ stopReason: "caught_up", updated: 2 });
    expect(stderr).toContain("Downloading: 0 of 900 MB");
    expect(downloads).toEqual(["began", "ended"]);
    expect(createLocalModel).toHaveBeenCalledOnce();
  });
});
