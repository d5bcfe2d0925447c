import { chmodSync, cpSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { LocalProject } from "../../src/cdf/emulator/project.js";
import { ModelError } from "../../src/models/model.js";
import { LockedDatabase } from "../../src/table/store/sqlite.js";
import { samplePath } from "../compatibility/samples.js";
import { cli } from "../support/cli.js";
import { hurryRedaction } from "../support/hurried-redaction.js";
import { ScriptedModel } from "../support/scripted-model.js";
import { VirtualClock } from "../support/virtual-clock.js";
import { configOf, csvFolder, EXTRACT, OUT } from "./support.js";

const texts = (count, prefix = "p") =>
  ["text", ...Array.from({ length: count }, (_, at) => `part=${prefix}${at}`)].join("\n");

describe("the answers of extract", () => {
  it("are asked for again when configVersion changes, and not when it is set or left out", async () => {
    const user = csvFolder(texts(2));
    const asked = [];
    for (const configVersion of [undefined, "1", undefined, "2", "2"]) {
      user.write("c.yaml", configOf(["part"], { stateStore: { configVersion } }));
      asked.push((await user.run(EXTRACT)).json.asked);
    }
    expect(asked).toEqual([2, 0, 0, 2, 0]);
  });

  it("outlive their definition under warn, if they fit its type", async () => {
    const stateStore = { onDefinitionChange: "warn" };
    const user = csvFolder("text\npart=a n=04\n", ["part", "n"], { stateStore });
    await user.run(EXTRACT);
    const changed = [
      { property: "part", description: "New." },
      { property: "n", type: "integer" },
    ];
    user.write("c.yaml", configOf(changed, { stateStore }));
    expect((await user.run(EXTRACT)).json.warnings).toEqual([expect.stringContaining("part, n changed")]);
    expect([user.model.questions[0].properties, user.rows()[1].slice(1)]).toEqual([["n"], ["a", "4"]]);
  });

  it("count against the month's cap across runs", async () => {
    const user = csvFolder(texts(3), ["part"], { spending: { maxModelCallsPerMonth: 4 } });
    await user.run(EXTRACT);
    user.write("in.csv", texts(6));
    expect(await user.run(EXTRACT)).toMatchObject({ code: 1, json: { stopReason: "spend_budget", pendingRows: 2 } });
  });

  it("are reached behind any number of rows that keep failing", async () => {
    const user = csvFolder(`${texts(30, "bad")}\npart=good`, ["part"], { processing: { concurrency: 1 } });
    user.model.reply = ([{ text }]) => (text.includes("bad") ? { text: "No.", finish: "stop" } : undefined);
    await user.run(EXTRACT);
    await user.run(EXTRACT);
    expect(user.column("part").at(-1)).toBe("good");
  });

  it("are not waited for without end from a model that only throttles", async () => {
    const user = csvFolder(texts(1));
    user.model.reply = () => Promise.reject(new ModelError("throttled", "Too many requests."));
    expect(await user.run(EXTRACT)).toMatchObject({ code: 1, json: { pendingRows: 1 } });
  });

  it("lack only the row whose text is too slow to redact, which is never sent", async () => {
    hurryRedaction();
    const csv = `text\npart=a\n${"badge ".repeat(19_500)}\npart=b badge\n`;
    const user = csvFolder(csv, ["part"], { extraction: { redact: ["(?i)badge.*signed|badge"] } });
    expect(await user.run(EXTRACT)).toMatchObject({ code: 0, json: { failedRows: 1 } });
    expect(user.column("part")).toEqual(["a", "", "b"]);
    expect(user.column("extractionError")[1]).toContain("extraction.redact[0]");
    expect(user.model.asked.join()).not.toContain("badge");
  });

  it("stay when the disk is full, which is said with the file's name", async () => {
    const user = csvFolder(texts(5));
    await user.run(EXTRACT);
    user.write("in.csv", texts(1500));
    const { tryOpen } = LockedDatabase;
    // SQLite reports this limit as it does a full disk.
    vi.spyOn(LockedDatabase, "tryOpen").mockImplementationOnce(async (...given) => {
      const database = await tryOpen(...given);
      database.run("PRAGMA max_page_count = 14");
      return database;
    });
    expect((await user.run(EXTRACT)).json.message).toMatch(/in.extracted.csv.db: the disk is full/);
    expect(user.column("part")).toHaveLength(5);
    expect((await user.run(EXTRACT)).json).toMatchObject({ status: "success", rows: 1500 });
    expect(user.model.asked.length).toBeLessThan(1495);
  });

  it("refuse a file of another kind in their place, and leave it alone", async () => {
    const user = csvFolder(texts(1));
    user.write("a.csv.db", "Somebody's notes, which are long enough to be taken for a header.");
    const project = LocalProject.open(join(user.cwd, "project.db"));
    project.api("POST", "/models/spaces", { items: [{ space: "plant" }] });
    project.close();
    // A copy, as the file itself stays locked until garbage collection.
    cpSync(join(user.cwd, "project.db"), join(user.cwd, "b.csv.db"));
    expect((await user.run(`${EXTRACT} --out a.csv`)).json.message).toContain("a.csv.db: it is not a file of answers");
    expect((await user.run(`${EXTRACT} --out b.csv`)).json.message).toContain("b.csv.db is a local project");
    expect(user.read("a.csv.db")).toContain("notes");
  });
});

describe("the files of extract", () => {
  it.skipIf(process.platform === "win32").each([["in.csv"], [OUT]])(
    "are no more readable than a private %s",
    async (name) => {
      const user = csvFolder(texts(1));
      await user.run(EXTRACT);
      user.write(OUT, `${user.read(OUT)}new row,\n`);
      chmodSync(join(user.cwd, name), 0o600);
      await user.run(EXTRACT);
      const written = readdirSync(user.cwd).filter((file) => file.startsWith("in.extracted"));
      expect(written.map((file) => [file, statSync(join(user.cwd, file)).mode & 0o777])).toEqual(
        [OUT, `${OUT}.db`, "in.extracted.edited.csv"].map((file) => [file, 0o600]),
      );
    },
  );

  it("leave out the empty columns before a stray header cell", async () => {
    const user = csvFolder(`text${",".repeat(16_383)}stray\npart=a\n`);
    await user.run(EXTRACT);
    expect(user.rows()).toEqual([
      ["text", "stray", "part"],
      ["part=a", "", "a"],
    ]);
  });
});

describe("two runs on one output", () => {
  /** The first run is held at its third question until the second has been heard to wait. */
  async function overlapping(out, whenWaiting) {
    const user = csvFolder(texts(4), ["part"], { processing: { concurrency: 1 } });
    user.write("other.csv", "text\npart=p0\npart=other\n");
    user.write(OUT, "");
    symlinkSync(OUT, join(user.cwd, "link.csv"));
    const stop = new AbortController();
    const model = new ScriptedModel({ sleep: async () => {} });
    const clock = new VirtualClock();
    let second;
    user.model.reply = async () => {
      if (user.model.asked.length !== 3) return;
      const waiting = new Promise((resolve) => {
        const after = (delayMs, callback) => {
          const isWait = delayMs >= 500 && delayMs < 1000;
          if (isWait) resolve();
          const timer = setTimeout(callback, isWait ? 5 : delayMs);
          return () => clearTimeout(timer);
        };
        const io = {
          cwd: user.cwd,
          model,
          signal: stop.signal,
          clock: { now: clock.now, random: clock.random, after },
        };
        second = cli(["extract", "other.csv", "--config", "c.yaml", "--out", out, "--json"], io);
      });
      await user.model.clock.hold(waiting.then(() => whenWaiting(stop, second)));
    };
    return { user, model, first: await user.run(EXTRACT), second: await second };
  }

  it("leave the first whole when the second is stopped as it waits", async () => {
    const { user, first, second } = await overlapping(OUT, (stop, running) => stop.abort() ?? running);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("Waiting"), json: { stopReason: "busy" } });
    expect([first.code, user.column("part")]).toEqual([0, ["p0", "p1", "p2", "p3"]]);
  });

  it("take turns and share their answers, under whichever name", async () => {
    const { user, model, first, second } = await overlapping("link.csv", () => {});
    expect([first.json, second.json]).toMatchObject([{ updated: 4, pendingRows: 0 }, { status: "success" }]);
    expect([model.asked, user.column("part")]).toEqual([["part=other"], ["p0", "other"]]);
  });
});

describe("an answers file of format 1", () => {
  const AGAIN = "extract orders.csv --config named.yaml --out named.csv --json";
  function released() {
    const user = csvFolder("");
    cpSync(samplePath("extract"), user.cwd, { recursive: true });
    user.model.name = "openai/plant-model";
    return user;
  }

  it("is whole after a take-over that was cut short", async () => {
    const user = released();
    const { run } = LockedDatabase.prototype;
    const spy = vi.spyOn(LockedDatabase.prototype, "run").mockImplementation(function (sql, ...rest) {
      run.call(this, sql, ...rest);
      if (sql.startsWith("DROP TABLE")) throw new Error("Cut short.");
    });
    expect((await user.run(AGAIN)).code).toBe(1);
    spy.mockRestore();
    await user.run(AGAIN);
    expect(user.model.questions.map(({ properties }) => properties)).toEqual(
      Array(user.model.asked.length).fill(["hours"]),
    );
    expect(user.column("Part", "named.csv")).toEqual([
      "seal",
      "seal",
      "løpehjul",
      "",
      "",
      "typed by a person",
      "shaft",
    ]);
  });

  it("keeps the corrections that were made in its output", async () => {
    const user = released();
    const change = (rows) => [
      Object.assign(rows[1], { Part: "gasket", day: "" }),
      Object.assign(rows[6], { "Hours spent": "3" }),
    ];
    user.edit(change, { name: "named.csv" });
    const corrected = user.rows("named.csv").map((row) => row.slice(0, -1));
    expect((await user.run(AGAIN)).json).toMatchObject({ asked: 0, editedRows: 2, failedRows: 0 });
    expect([user.rows("named.csv"), user.copies()]).toEqual([corrected, []]);
  });
});
