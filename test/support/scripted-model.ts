/** The records at the end of a prompt. Under a custom template, the whole message stands for one record. */
export function recordsIn(messages) {
  const { content } = messages.at(-1);
  const start = content.lastIndexOf('[{"id":"r1","text":');
  return start < 0 ? [{ id: undefined, text: content }] : JSON.parse(content.slice(start));
}

/** Reads `priority=2 tags=pump,seal` as a model would read prose. */
export function valuesStatedIn(text) {
  const stated = [...text.matchAll(/(\w+)=([^\s"]+)/g)];
  return Object.fromEntries(
    stated.map(([, name, value]) => [name, value.includes(",") ? value.split(",").filter(Boolean) : value]),
  );
}

/** The answer to a prompt, as a well-behaved model would write it. */
export function answerText(records, valuesFor = valuesStatedIn) {
  if (records[0].id === undefined) return JSON.stringify(valuesFor(records[0].text));
  return JSON.stringify({ records: records.map(({ id, text }) => ({ id, values: valuesFor(text) })) });
}

function propertiesIn(schema) {
  const values = schema?.properties.records?.items.properties.values ?? schema;
  return Object.keys(values?.properties ?? {});
}

/** A model for tests: it takes virtual time, and remembers what it was asked. */
export class ScriptedModel {
  name = "scripted";
  /** A number, or a function of the records. */
  latencyMs = 1000;
  /** The values for one text. */
  answer = valuesStatedIn;
  /** Runs first, with `(records, request, signal)`. It may wait, throw, or return a reply of its own. */
  reply = () => undefined;
  requests = [];
  /** `{text, properties}` for each record put to the model. Probes are left out. */
  questions = [];
  inFlight = 0;
  peakInFlight = 0;

  constructor(clock) {
    this.clock = clock;
  }

  get asked() {
    return this.questions.map(({ text }) => text);
  }

  forget() {
    this.requests = [];
    this.questions = [];
  }

  async complete(request, signal) {
    const records = recordsIn(request.messages);
    const properties = propertiesIn(request.schema);
    this.requests.push(request);
    if (request.schema) this.questions.push(...records.map(({ text }) => ({ text, properties })));
    this.peakInFlight = Math.max(this.peakInFlight, ++this.inFlight);
    try {
      const scripted = await this.reply(records, request, signal);
      await this.clock.sleep(typeof this.latencyMs === "function" ? this.latencyMs(records) : this.latencyMs);
      const blank = Object.fromEntries(properties.map((name) => [name, null]));
      const only = (values) => Object.fromEntries(Object.entries(values).filter(([name]) => name in blank));
      return (
        scripted ?? { text: answerText(records, (text) => ({ ...blank, ...only(this.answer(text)) })), finish: "stop" }
      );
    } finally {
      this.inFlight--;
    }
  }
}
