import { deflateSync, inflateSync } from "node:zlib";
import { isPlainObject } from "../../base/data.js";

/** Raise it when features, hashes, calibrations or stored shapes change: stored models are then trained again. */
export const FORMAT = 8;
const ARRAYS = { Uint8Array, Uint16Array, Int16Array, Int32Array, Float32Array };
/** No label has this key, since JSON from people holds no such character. */
const ARRAY_KEY = "\0array";

type ArrayPlace = [type: keyof typeof ARRAYS, start: number, end: number];

/** JSON, followed by the bytes of the typed arrays in it, compressed. */
export function pack(content: unknown): Uint8Array {
  const arrays: Uint8Array[] = [];
  let end = 0;
  const json = JSON.stringify(content, (_key, part: unknown) => {
    if (!ArrayBuffer.isView(part)) return part;
    arrays.push(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
    end += part.byteLength;
    return { [ARRAY_KEY]: [part.constructor.name, end - part.byteLength, end] };
  });
  return deflateSync(Buffer.concat([Buffer.from(`${FORMAT}\n${json}\n`), ...arrays]), { level: 4 });
}

/** Undefined for bytes that are damaged, cut short or of another format. */
export function unpack<Content>(bytes: Uint8Array): Content | undefined {
  const whole = inflated(bytes);
  const header = `${FORMAT}\n`;
  if (whole?.toString("utf8", 0, header.length) !== header) return undefined;
  const jsonEnd = whole.indexOf("\n", header.length);
  const arrays = whole.subarray(jsonEnd + 1);
  return JSON.parse(whole.toString("utf8", header.length, jsonEnd), (_key, part: unknown) => {
    if (!isPlainObject(part) || !(ARRAY_KEY in part)) return part;
    const [type, start, end] = part[ARRAY_KEY] as ArrayPlace;
    return new ARRAYS[type](new Uint8Array(arrays.subarray(start, end)).buffer);
  });
}

function inflated(bytes: Uint8Array): Buffer | undefined {
  try {
    return inflateSync(bytes);
  } catch {
    return undefined;
  }
}
