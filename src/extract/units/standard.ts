import Qty from "js-quantities";
import type { Unit } from "../../cdf/types.js";
import { IDS, PREFIXES, SPECIAL_NAMES, WORDS } from "./vocabulary.js";

/** A unit's size in base units, and the ways to write it. */
interface Spelled {
  size: number;
  symbols: string[];
  names: string[];
}

const GAUGE_IDS = ["barg", "psig", "kilopag"];
const TEMPERATURE_SCALES: Record<string, string> = { deg_c: "tempC", deg_f: "tempF" };
const POWERS: Record<string, [symbol: string, ...names: string[]]> = {
  2: ["²", "square", "sq"],
  3: ["³", "cubic", "cu"],
};

/** The units that are known with no CDF. `inCdf` leaves out those that are only read in texts. */
export function standardUnits({ inCdf = false } = {}): Unit[] {
  return Object.entries(IDS).flatMap(([quantity, ids]) => {
    const listed = inCdf ? ids.replace(/\|.*/, "") : ids;
    return (listed.match(/[^ |]+/g) ?? []).map((id) => unitNamed(quantity, id));
  });
}

/** The same pressure, counted from one atmosphere. */
export function gaugeOf({ externalId, name, longName, symbol, quantity, conversion: { multiplier } }: Unit): Unit {
  return {
    externalId: `${externalId}g`,
    name: `${name}g`,
    longName: `${longName} gauge`,
    symbol: `${symbol}(g)`,
    aliasNames: [`${symbol}g`, `${symbol}(g)`],
    quantity,
    conversion: { multiplier, offset: Qty("atm").baseScalar / multiplier },
  };
}

function unitNamed(quantity: string, id: string): Unit {
  if (GAUGE_IDS.includes(id)) return gaugeOf(unitNamed(quantity, id.slice(0, -1)));
  const externalId = `${quantity}:${id}`;
  const [above = "", below] = id.split("-per-");
  const top = above.split("-").map(wordNamed).reduce(times);
  const { size, symbols, names } = below ? over(top, wordNamed(below)) : top;
  const aliasNames = [...new Set([...(SPECIAL_NAMES[externalId]?.split(", ") ?? []), ...symbols, ...names])];
  const scale = TEMPERATURE_SCALES[id];
  return {
    externalId,
    name: id.toUpperCase(),
    longName: names[0] ?? id,
    symbol: aliasNames[0] ?? id,
    aliasNames,
    quantity: quantity.replaceAll("_", " ").replace(/\b\w/g, (letter) => letter.toUpperCase()),
    conversion: { multiplier: size, offset: scale ? Qty(0, scale).to("tempK").scalar / size : 0 },
  };
}

/** One word of an id, with its prefix and its power: `millim2`. */
function wordNamed(word: string): Spelled {
  const [, stem = word, power] = /^(.*?)([23])?$/.exec(word) ?? [];
  const prefix = WORDS[stem] ? "" : (Object.keys(PREFIXES).find((name) => stem.startsWith(name)) ?? "");
  const [[expression = "", ...symbols] = [], singular = []] = (WORDS[stem.slice(prefix.length)] ?? "")
    .split(" | ")
    .map((list) => list.split(", "));
  const letter = PREFIXES[prefix] ?? "";
  const plain = {
    size: Qty(expression).baseScalar * Qty(`${letter}m`).baseScalar,
    symbols: (letter === "μ" ? ["μ", "u"] : [letter]).flatMap((first) => symbols.map((symbol) => first + symbol)),
    names: singular.flatMap((name) => [prefix + name, `${prefix}${name}s`]),
  };
  const [mark, ...adjectives] = POWERS[power ?? ""] ?? [];
  if (!mark) return plain;
  return {
    size: plain.size ** Number(power),
    symbols: plain.symbols.map((symbol) => symbol + mark),
    names: pairs(adjectives, [...plain.names, ...plain.symbols], " "),
  };
}

function times(a: Spelled, b: Spelled): Spelled {
  const symbols = ["", " "].flatMap((joint) => pairs(a.symbols, b.symbols, joint));
  return { size: a.size * b.size, symbols, names: pairs(a.names, b.names, " ") };
}

function over(a: Spelled, b: Spelled): Spelled {
  const names = pairs([...a.names, ...a.symbols], [...b.names, ...b.symbols], " per ");
  return { size: a.size / b.size, symbols: pairs(a.symbols, b.symbols, "/"), names };
}

function pairs(firsts: string[], seconds: string[], joint: string): string[] {
  return firsts.flatMap((first) => seconds.map((second) => first + joint + second));
}
