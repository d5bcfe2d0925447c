import { expect, it } from "vitest";
import { World } from "../support/world.js";

const PLAIN = "Fill in {properties} as JSON: {text}";
const ASKS_FOR_EMPTY = `${PLAIN} Answer {{}} if there is nothing.`;
const NULLS = '{"component":null,"priority":null}';
const packed = (values) => `{"records":[{"id":"r1","values":${values}}]}`;

/** Our value is written, the text changes, and the model then gives `reply` each time. */
async function afterNewText(template, reply) {
  const properties = ["component", "priority"].map((property) => ({ property, refreshOwnValues: true }));
  const world = new World({
    config: { prompt: { template }, extraction: { properties } },
  });
  const saying = (text) => ({ model: { name: "scripted", complete: async () => ({ text, finish: "stop" }) } });
  world.put({ wo: "The seal leaks" });
  await world.call({}, saying('{"component":"seal"}'));
  world.later().put({ wo: "All is well" });
  const { failed } = await world.later().call({}, saying(reply));
  return { component: world.get("wo").component, failed };
}

it.each([
  [PLAIN, "Sorry, I cannot process fields inside {}"],
  [ASKS_FOR_EMPTY, "Sorry, I cannot process fields inside {}"],
  [ASKS_FOR_EMPTY, "Nie mogę tego przetworzyć.\n{}"],
  [PLAIN, "{}"],
  [PLAIN, '{"priority":2}'],
  [PLAIN, `I'm unable to help with that.\n${NULLS}`],
  [PLAIN, `Un objeto como ${NULLS} no es posible`],
  [PLAIN, '{"component":undefined,"priority":2}'],
  [PLAIN, '{"component":null,"priority":'],
  [PLAIN, '{"component":null,"priority":null,"error":"bad input"}'],
  [undefined, "{}"],
  [undefined, packed("{}")],
  [undefined, packed('{"priority":null}')],
  [undefined, `${packed(NULLS)}\nI apologise, the records did not load.`],
  [undefined, `{"note":"I cannot read this",${packed(NULLS).slice(1)}`],
])("under the template %j, the reply %j withdraws nothing, and is reported", async (template, reply) => {
  expect(await afterNewText(template, reply)).toEqual({ component: "seal", failed: 1 });
});

it.each([
  [PLAIN, NULLS],
  [PLAIN, '{"component":null}'],
  [ASKS_FOR_EMPTY, "{}"],
  [ASKS_FOR_EMPTY, "<think>I cannot see a part.</think>\n```json\n{}\n```"],
  [undefined, packed(NULLS)],
  [undefined, `Here is the result:\n\`\`\`json\n${packed(NULLS)}\n\`\`\``],
])("under the template %j, the reply %j withdraws our value", async (template, reply) => {
  expect(await afterNewText(template, reply)).toEqual({ component: undefined, failed: 0 });
});
