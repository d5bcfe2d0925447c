import { expect, test } from "vitest";
import { plant, refusal, START } from "./plant.js";

const TABLE = "/raw/dbs/db/tables/t";

function table(count, quirks) {
  const world = plant(quirks);
  const insert = (items) => world.post(`${TABLE}/rows?ensureParent=true`, { items });
  const keys = Array.from({ length: count }, (_, index) => `k${index}`);
  insert(keys.map((key) => ({ key, columns: { a: 1, b: 2 } })));
  const pages = (query, first = "") => {
    const found = [];
    for (let cursor = first; cursor !== undefined; ) {
      const page = world.get(`${TABLE}/rows?${query}&cursor=${cursor}`);
      found.push(page.items.map(({ key }) => key));
      cursor = page.nextCursor;
    }
    return found;
  };
  return { ...world, insert, keys, pages };
}

test("an insert replaces all columns, and the same content keeps its time", () => {
  const { insert, time, get, pages } = table(2);
  time.now += 5;
  insert([
    { key: "k0", columns: { a: 1, b: 2 } },
    { key: "k1", columns: { c: 3 } },
  ]);
  expect(get(`${TABLE}/rows/k1`)).toEqual({ key: "k1", columns: { c: 3 }, lastUpdatedTime: START + 5 });
  expect(pages(`minLastUpdatedTime=${START}`)).toEqual([["k1"]]);
  expect(pages(`maxLastUpdatedTime=${START}`)).toEqual([["k0"]]);
});

test("any column can be picked by name, and a comma picks none", () => {
  const { insert, get } = table(1);
  const columns = { "a.b": [1], 'q"\\': true, "å ø": "half \ud800 \0", nothing: null, fraction: 0.1 + 0.2 };
  insert([{ key: "k0", columns }]);
  const pick = (names) => get(`${TABLE}/rows?columns=${encodeURIComponent(names)}`).items[0].columns;
  for (const [name, value] of Object.entries(columns)) expect(pick(`${name},absent`)).toEqual({ [name]: value });
  expect(pick(",")).toEqual({});
  expect(pick("")).toEqual(columns);
});

test.each([{}, { shortRawPages: true }, { defaultOrder: "scrambled" }])(
  "paging and parallel cursors give each row once with %j",
  (quirks) => {
    const { keys, pages, get } = table(60, quirks);
    const sizes = pages("").map((page) => page.length);
    expect(sizes.slice(0, 3)).toEqual(quirks.shortRawPages ? [13, 0, 13] : [25, 25, 10]);
    expect(pages("").flat().sort()).toEqual(keys.toSorted());
    const { items } = get(`${TABLE}/cursors?numberOfCursors=7`);
    expect(items.flatMap((cursor) => pages("limit=4", cursor).flat()).sort()).toEqual(keys.toSorted());
  },
);

test.each([
  ["decoded", /accepted/],
  ["notFound", /^404/],
  ["refused", /^400/],
])("an encoded slash in a key is %s", (encodedSlashInRawKey, expected) => {
  const { insert, get } = table(1, { encodedSlashInRawKey });
  insert(["a/b", "a:#?%"].map((key) => ({ key, columns: {} })));
  expect(refusal(() => get(`${TABLE}/rows/a%2Fb`))).toMatch(expected);
  expect(get(`${TABLE}/rows/${encodeURIComponent("a:#?%")}`).key).toBe("a:#?%");
});

test("what is missing is a 404, and what exists cannot be created", () => {
  const { get, post } = table(1);
  const items = [{ key: "k0", columns: {} }];
  expect(refusal(() => post("/raw/dbs/x/tables/t/rows", { items }))).toBe("404 Following databases not found: x");
  expect(refusal(() => post("/raw/dbs/db/tables", { items: [{ name: "t" }] }))).toMatch(/^400 .*already created/);
  expect(get("/raw/dbs").items).toMatchObject([{ name: "db" }]);
  post(`${TABLE}/rows/delete`, { items });
  expect(refusal(() => get(`${TABLE}/rows/k0`))).toMatch(/^404/);
  post("/raw/dbs/db/tables/delete", { items: [{ name: "t" }] });
  expect(get("/raw/dbs/db/tables").items).toEqual([]);
  expect(refusal(() => get(`${TABLE}/rows`))).toMatch(/^404/);
});

test("RAW's limits hold", () => {
  const { insert, get, post } = table(1);
  const long = "x".repeat(2_621_440);
  const attempts = [
    () => insert(Array(10_001).fill({ key: "k", columns: {} })),
    () => insert([{ key: "k".repeat(1025), columns: {} }]),
    () => insert([{ key: "k", columns: { a: `${long}x` } }]),
    () => insert([{ key: "k", columns: { a: long, b: long } }]),
    () => get(`${TABLE}/rows?limit=10001`),
    () => post(`/raw/dbs/${"d".repeat(33)}/tables?ensureParent=true`, { items: [{ name: "t" }] }),
  ];
  for (const attempt of attempts) expect(refusal(attempt)).toMatch(/^400/);
  expect(insert([{ key: "k", columns: { a: long } }])).toEqual({});
});
