import { isFilled, type Row } from "./row.js";

const TOTAL =
  /^((grand|sub|overall)[ -]?)?(totals?|sum|summe|summa|totalt|totaal|totale|total général|gesamt(summe|ergebnis)?|ergebnis|yhteensä|razem|итого|合計|合计|总计)\s*:?$/i;
const AMOUNT = /^[^\p{L}]*(\p{L}{1,8}\.?[^\p{L}]*)?$/u;

export const isTotalWord = (text: string): boolean => TOTAL.test(text);

/** A row of totals: the word for them, and then only amounts such as "12", "$3.50" or "40 rows". */
export function isSummaryRow({ cells }: Row): boolean {
  const [first = "", ...rest] = cells.filter(isFilled).map((cell) => cell.trim());
  const label = first.replace(/(?<![\s:(])[\s:(]+[\d.,]+( \p{L}+)?\)?$/u, "");
  return isTotalWord(label) && rest.every((cell) => /\d/.test(cell) && AMOUNT.test(cell));
}
