export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

/** Hours from UTC. Some abbreviations stand for several zones. Those that are also words, such as WEST, are left out. */
const ABBREVIATIONS: Record<string, number[]> = {
  ...{
    Z: [0],
    ZULU: [0],
    UTC: [0],
    GMT: [0],
    BST: [1, 6],
    CET: [1],
    MEZ: [1],
    CEST: [2],
    MESZ: [2],
    EET: [2],
    EEST: [3],
    MSK: [3],
  },
  ...{ SAST: [2], GST: [4], IST: [5.5, 1, 2], SGT: [8], HKT: [8], JST: [9], KST: [9], NZST: [12], NZDT: [13] },
  ...{ AWST: [8], ACST: [9.5], ACDT: [10.5], AEST: [10], AEDT: [11], BRT: [-3], AST: [-4, 3], ADT: [-3], HST: [-10] },
  ...{
    EST: [-5],
    EDT: [-4],
    CST: [-6, 8],
    CDT: [-5],
    MST: [-7],
    MDT: [-6],
    PST: [-8],
    PDT: [-7],
    AKST: [-9],
    AKDT: [-8],
  },
};

/** A pattern for "CET", "UTC+1" and "+01:00". */
export const ZONE = String.raw`(?:(?:UTC|GMT) ?[-+−]\d\d?(?::?\d\d)?|[-+−]\d\d(?::?\d\d)?|${Object.keys(ABBREVIATIONS).join("|")})`;

/** Each offset from UTC that a match of `ZONE` can mean. None for one that no zone has. */
export function offsetsOf(zone: string): number[] {
  const [, sign, hours, minutes = "0"] = /([-+−])(\d\d?):?(\d\d)?$/.exec(zone) ?? [];
  if (!sign) return (ABBREVIATIONS[zone.toUpperCase()] ?? []).map((offset) => offset * 60 * MINUTE_MS);
  if (Number(hours) > 14 || Number(minutes) > 59) return [];
  return [(sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS];
}

/** As in "+01:00". */
export const offsetText = (offsetMs: number): string =>
  (offsetMs < 0 ? "-" : "+") + new Date(Math.abs(offsetMs)).toISOString().slice(11, 16);

/** A zone's offset when its clocks show `wallMs`: none in the hour that spring skips, and two in the one that autumn repeats. */
export function offsetsAt(wallMs: number, timeZone: string): number[] {
  const offsets = new Set([wallMs - DAY_MS, wallMs + DAY_MS].map((near) => zoneOffsetMs(near, timeZone)));
  return [...offsets].filter((offset) => zoneOffsetMs(wallMs - offset, timeZone) === offset);
}

// Not Temporal, which refuses zone names that configs may hold, such as PST and IST.
const zoneFormats = new Map<string, Intl.DateTimeFormat>();

export function zoneOffsetMs(instantMs: number, timeZone: string): number {
  const format = zoneFormats.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  zoneFormats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([-+−])(\d\d):(\d\d)/.exec(format.format(instantMs)) ?? [];
  return (sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}
