import { expect, onTestFinished } from "vitest";
import { cli } from "../support/cli.js";

const PARTS = ["pump", "valve", "motor", "fan"];
const FAULTS = ["leaking", "noisy", "stuck"];
const WORDS = ["north", "south", "upper", "lower", "main", "spare", "old", "new", "east", "west"];

/** Each text names one part. Pumps cost most, then valves. */
export function exportOf(count = 120, from = 0) {
  const rows = Array.from({ length: count }, (_, at) => {
    const index = from + at;
    const text = `${WORDS[Math.floor(index / 12) % 10]} ${PARTS[index % 4]} ${FAULTS[index % 3]} ${100 + index}`;
    return `${4000 + index},${text},M${index % 5},2024-0${1 + (index % 9)}-15,${[900, 300, 90, 10][index % 4] + index / 4}`;
  });
  return ["Order,Text,Machine,Date,Cost", ...rows].join("\n");
}

export const CONFIG = `llm: { provider: none }
extraction:
  textProperty: Text
  properties:
    - property: part # what broke
      learnFrom: true
      minAccuracy: 0.9
      allowedValues:
        pump: # the dear one
        valve:
        motor:
        fan:
report: { sum: Cost, split: Machine, over: Date }
`;

export const partIn = (text) => PARTS.find((part) => text.includes(part));

/** Runs `open` in this process, and talks to it as its page does. */
export async function opened({ cwd }, line = "orders.csv", io = {}) {
  const stopper = new AbortController();
  let onUrl;
  const printed = new Promise((resolve) => (onUrl = resolve));
  const running = cli(["open", ...line.split(" "), "--port", "0"], {
    ...{ cwd, signal: stopper.signal, ...io },
    onStdout: (text) => onUrl(text.trim()),
  });
  const stop = () => {
    stopper.abort();
    return running;
  };
  onTestFinished(stop);
  const url = new URL(await Promise.race([printed, running.then(({ stderr }) => Promise.reject(new Error(stderr)))]));
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  const call = async (name, body = {}) => {
    const response = await fetch(`${url.origin}/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  const idle = async () => {
    let status = await call("status");
    while (status.work) status = await call("status", { known: status.version });
    return status;
  };
  const next = async (limit, property) => (await call("page", { filter: { property }, limit })).items;
  const decide = async (items, valueFor = partIn) => {
    const decisions = items.map(({ id, inputs }) => ({
      ...{ id: crypto.randomUUID(), item: id },
      verdict: { kind: "correct", value: valueFor(inputs[0].text) },
    }));
    const { outcomes } = await call("decide", { decisions });
    expect(outcomes.map(({ status }) => status)).toEqual(items.map(() => "saved"));
    return decisions;
  };
  return { url, call, idle, next, decide, stop };
}
