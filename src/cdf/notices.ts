import * as z from "zod";

const notices = z.array(z.object({ code: z.string(), hint: z.string().optional() })).catch([]);

/** CDF's advice on a slow read, from a reply's `debug` or from a 408's `error`. Each is its code and its hint. */
export function noticesIn(holder: { notices?: unknown } | undefined): string[] {
  return notices.parse(holder?.notices).map(({ code, hint }) => (hint ? `${code}: ${hint.slice(0, 300)}` : code));
}
