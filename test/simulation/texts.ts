import { SPACE } from "../support/data-model.js";

/** Matches every text and nearly every value, to find them where they must not be. A run id cannot match. */
export const RECORD_DATA = /zq(order|part\d|tag\d|hand\d|soon\b|unwritable|\d+@)|\bzq-?\d\b/i;
export const EMAIL = /\S+@example\.com/g;

/** By external id. `late` is created in mid-run, if at all, and the twins share a tag. */
export const ASSETS = {
  a0: "ZQ-0",
  a1: "ZQ-1",
  a2: "ZQ-2",
  a3: "ZQ-3",
  twin1: "ZQ-7",
  twin2: "zq 7",
  h0: "H-0",
  h1: "H-1",
};
export const LATE_ASSET = { late: "ZQ-8" };

/** What a text can make the model do, every time. */
export const POISONS = ["filtered", "refusal", "crash", "hang", "babble"];
const BAD_VALUES = ["invalid", "unwritable", "link", "link"];

/** A text that states its values as `name=value`. Vocabularies are small, so that two texts often share a value. */
export function drawText(dice, serial, poisonShare) {
  const few = (prefix) => dice.some([0, 1, 2, 3], 0.4).map((index) => prefix + index);
  const stated = {
    component: [`zqpart${dice.between(0, 3)}`],
    priority: [dice.between(0, 3)],
    tags: few("zqtag"),
    asset: [`zq${dice.between(0, 3)}`],
    assets: few("zq"),
  };
  const poison = dice.chance(poisonShare) ? dice.pick([...POISONS, ...BAD_VALUES]) : undefined;
  if (poison === "invalid") stated.priority = ["zqsoon"];
  else if (poison === "unwritable") stated[dice.pick(["component", "tags"])] = ["zqunwritable"];
  else if (poison === "link") {
    stated.asset = [dice.pick(["zq7", "zq8", "zq8", "zq9"])];
    stated.assets.push(...stated.asset);
  } else if (poison) stated.poison = [poison];
  const share = dice.pick([0, 0.6, 0.9, 0.9]);
  const words = Object.entries(stated).filter(([, items]) => items.length > 0 && (poison || dice.chance(share)));
  const contact = dice.chance(0.3) ? [`zq${serial}@example.com`] : [];
  return [`zqorder${serial}`, ...words.map(([name, items]) => `${name}=${items}`), ...contact].join(" ");
}

/** What a text says about a property, as a list. A later statement corrects an earlier one. */
export function statedIn(text, name) {
  const statement = text.split(/\s/).findLast((word) => word.startsWith(`${name}=`));
  return statement ? statement.slice(name.length + 1).split(",") : [];
}

/** The oracle holds every value as a list of strings. */
export function asItems(value) {
  return [value ?? []]
    .flat()
    .filter((item) => item !== "")
    .map((item) => item.externalId ?? String(item));
}

export function asValue({ name, isLink, isList }, items) {
  const typed = items.map((item) =>
    isLink ? { space: SPACE, externalId: item } : name === "priority" ? Number(item) : item,
  );
  return isList ? typed : (typed[0] ?? null);
}

export const isSameList = (a, b) => a.join() === b.join();
export const isSameSet = (a, b) => isSameList(a.toSorted(), b.toSorted());
