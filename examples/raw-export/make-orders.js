// Writes orders.csv: invented work orders with no codes. Run it with: node make-orders.js > orders.csv

const ORDERS = 3000;
const [FIRST_YEAR, YEARS] = [2020, 5];
const MACHINES = ["EX-101", "EX-102", "EX-103", "EX-104", "EX-105", "EX-106"];

const PROBLEMS = {
  leak: ["leaking", "leaking", "leak", "leaks"],
  crack: ["cracked", "cracked", "crack"],
  wear: ["worn"],
  noise: ["noisy", "noise"],
  heat: ["overheating"],
  break: ["broken"],
  block: ["blocked"],
  fault: ["fault", "faulty", "not working"],
};

/** Spellings, how common it is, its usual cost, and its problems. */
const COMPONENTS = [
  [["pump", "pump", "hydraulic pump", "hyd pump", "pmp"], 6, 5200, ["leak", "noise", "heat"]],
  [["engine", "engine", "eng"], 8, 4800, ["leak", "heat", "fault", "noise"]],
  [["gearbox", "gearbox", "gear box"], 4, 7000, ["leak", "noise", "heat", "wear"]],
  [["cylinder", "cylinder", "cyl"], 9, 2600, ["leak", "crack", "wear"]],
  [["bucket", "bucket", "bkt"], 12, 1500, ["crack", "wear", "break"]],
  [["track", "tracks"], 6, 2200, ["wear", "break", "crack"]],
  [["bearing", "bearing", "brg", "bearings"], 6, 900, ["noise", "wear", "heat"]],
  [["radiator", "radiator", "rad"], 5, 1100, ["leak", "block", "crack"]],
  [["hose", "hose", "hoses"], 16, 350, ["leak", "wear", "break"]],
  [["filter", "filters"], 8, 150, ["block", "leak"]],
  [["light", "lights"], 10, 120, ["fault", "break"]],
  [["aircon", "aircon", "air con"], 6, 450, ["fault", "noise", "block"]],
];
const ACTIONS = ["replace", "replace", "replace", "repair", "repair", "inspect", "changeout", "change out"];
const SIDES = ["", "", "", "", "lh ", "l/h ", "rh ", "r/h "];
const OTHERS = ["500 hr service", "wash down for shutdown", "move to pit 3", "as per email", "operator request"];

let seed = 20_200_101;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
const pick = (items) => items[Math.floor(random() * items.length)];
const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());

/** The trend to find: from the third year on, the pumps of EX-104 fail more often each year. */
function componentOf(machine, year) {
  if (machine === "EX-104" && random() < (year - 1) * 0.12) return COMPONENTS[0];
  return pick(COMPONENTS.flatMap((component) => Array(component[1]).fill(component)));
}

function mistyped(word) {
  if (word.length < 6 || random() > 0.02) return word;
  const at = 2 + Math.floor(random() * (word.length - 3));
  return word.slice(0, at) + word[at + 1] + pick(["", word[at]]) + word.slice(at + 2);
}

function textOf([spellings, , , problems]) {
  const [part, problem, action] = [pick(SIDES) + pick(spellings), pick(PROBLEMS[pick(problems)]), pick(ACTIONS)];
  const forms = [`${part} ${problem}`, `${part} ${problem}`, `${action} ${part}`, `${action} ${part} - ${problem}`];
  return pick([...forms, /^(leak|crack|noise|fault)$/.test(problem) ? `${problem} on ${part}` : `${problem} ${part}`]);
}

console.log("Order,Created,Machine,Type,Short Text,Total Cost");
for (let index = 0; index < ORDERS; index++) {
  const year = (index / ORDERS) * YEARS;
  const created = new Date(Date.UTC(FIRST_YEAR, 0, 1 + Math.floor(year * 365.25))).toISOString().slice(0, 10);
  const machine = pick(MACHINES);
  const component = random() < 0.05 ? undefined : componentOf(machine, Math.floor(year));
  const text = (component ? textOf(component) : pick(OTHERS)).split(" ").map(mistyped).join(" ");
  const cased = pick([text, text.toUpperCase(), text[0].toUpperCase() + text.slice(1)]);
  const cost = random() < 0.04 ? 0 : (component?.[2] ?? 400) * Math.exp(1.2 * normal());
  console.log([4_100_000 + index, created, machine, pick(["PM01", "PM01", "PM02"]), cased, cost.toFixed(2)].join());
}
