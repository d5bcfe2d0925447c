import type { ParsedReply } from "./parse.js";

const FENCE = /```\w*/g;
const APOLOGY = new RegExp(
  [
    "sorry|apolog|unfortunately|unable to|not able to|can(not|['’]t)|could ?n[o'’]t|won['’]t|will not|refus|declin",
    "beklager|dessverre|tyvärr|kan (ikke|inte)|leider|tut mir leid|entschuldig|désolé|ne peux pas|lo siento|no puedo",
    "desculp|抱歉|无法|申し訳|できません",
  ].join("|"),
  "i",
);
/** JSON that follows a word on its line is being talked about, as in "fields inside {}". */
const LEADS_INTO_JSON = /[\p{L}\p{N},]$/u;

export const isApology = (text: string): boolean => APOLOGY.test(text);

export function hasProse({ remarks }: ParsedReply): boolean {
  return remarks.some((remark) => /\p{L}/u.test(remark.replace(FENCE, "")));
}

/** Whether the prose around the JSON suggests that the JSON is not meant as the answer. */
export function isHedged({ remarks }: ParsedReply): boolean {
  const isInSentence = (before: string): boolean =>
    LEADS_INTO_JSON.test(
      before
        .slice(-40)
        .replace(FENCE, "\n")
        .replace(/[ `"'(]+$/, ""),
    );
  return remarks.some(isApology) || remarks.slice(0, -1).some(isInSentence);
}
