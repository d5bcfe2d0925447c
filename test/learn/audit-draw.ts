import { chanceOf, drawOrder } from "../../src/learn/calibration/draw.js";

/** The chances, by id, of the first records of an audit's order. Records with no amount are drawn evenly. */
export function drawnAudit(records, count, seed) {
  const order = drawOrder(
    records.map(({ id, amount = 1 }) => ({ id, amounts: [amount] })),
    seed,
  );
  return new Map(order.slice(0, count).map((drawn) => [drawn.item.id, chanceOf(drawn, { next: order[count].key })]));
}
