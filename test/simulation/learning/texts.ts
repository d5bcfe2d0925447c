import { hash } from "node:crypto";

const WORDS = {
  zqtag0: ["leaking", "dripping"],
  zqtag1: ["rattling", "squealing"],
  zqtag2: ["scorched", "smoking"],
};
const VAGUE = ["faulty", "odd", "suspect"];
const PARTS = ["pump", "valve", "motor", "fan"];

export const MODES = Object.keys(WORDS);

/** An allowed value that only the model gives. Wherever it is learned or shown, a value of ours has trained. */
export const GHOST = "zqtag9";

/** Texts that differ only in their numbers count as one, so each has a word of its own. */
const wordFor = (serial) => [...String(serial)].map((digit) => "bcdfghjklm"[digit]).join("");

/** A text, and what people would code for it. A vague text does not say. */
export function drawRecord(dice, serial, vagueShare) {
  const truth = dice.pick(MODES);
  const word = dice.pick(dice.chance(vagueShare) ? VAGUE : WORDS[truth]);
  const contact = dice.chance(0.2) ? " zq1@example.com" : "";
  return { text: `zqorder ${dice.pick(PARTS)} ${word} at x${wordFor(serial)}${contact}`, truth };
}

/** The same for a text whether or not it is redacted. */
export const tagOf = (text) => text.match(/ at (x\w+)/)?.[1];

/** How the state names the text of a record with one input. */
export const hashOf = (text) => `sha256:${hash("sha256", text)}`;
