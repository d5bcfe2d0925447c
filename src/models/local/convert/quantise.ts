/** One of ggml's ways to store weights, in blocks of `blockLength` values. */
export interface Encoding {
  ggmlType: number;
  blockLength: number;
  blockBytes: number;
  encode(values: Float32Array): Uint8Array;
}

const BLOCK = 32;
const SMALLEST_NORMAL_HALF = 2 ** -14;
const SMALLEST_HALF = 2 ** -24;

export const F32: Encoding = {
  ggmlType: 0,
  blockLength: 1,
  blockBytes: 4,
  encode: (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
};

/** A half-precision scale, then 32 signed bytes. */
export const Q8_0: Encoding = {
  ggmlType: 8,
  blockLength: BLOCK,
  blockBytes: 34,
  encode(values) {
    const bytes = Buffer.alloc((values.length / BLOCK) * 34);
    for (let from = 0, to = 0; from < values.length; from += BLOCK, to += 34) {
      const scale = Math.abs(extreme(values, from)) / 127;
      const inverse = scale === 0 ? 0 : 1 / scale;
      bytes.writeUInt16LE(toHalf(scale), to);
      for (let i = 0; i < BLOCK; i++) bytes[to + 2 + i] = (((values[from + i] as number) * inverse + 128.5) | 0) - 128;
    }
    return bytes;
  },
};

/** A half-precision scale, then 16 bytes: the block's first half in the low nibbles, its second in the high. */
export const Q4_0: Encoding = {
  ggmlType: 2,
  blockLength: BLOCK,
  blockBytes: 18,
  encode(values) {
    const bytes = Buffer.alloc((values.length / BLOCK) * 18);
    for (let from = 0, to = 0; from < values.length; from += BLOCK, to += 18) {
      const scale = extreme(values, from) / -8;
      const inverse = scale === 0 ? 0 : 1 / scale;
      bytes.writeUInt16LE(toHalf(scale), to);
      for (let i = 0; i < 16; i++) {
        const low = Math.min(15, ((values[from + i] as number) * inverse + 8.5) | 0);
        const high = Math.min(15, ((values[from + 16 + i] as number) * inverse + 8.5) | 0);
        bytes[to + 2 + i] = low | (high << 4);
      }
    }
    return bytes;
  },
};

/** The block's value that is furthest from zero. */
function extreme(values: Float32Array, from: number): number {
  let least = 0;
  let most = 0;
  for (let i = from; i < from + BLOCK; i++) {
    const value = values[i] as number;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return most > -least ? most : least;
}

const single = new DataView(new ArrayBuffer(4));

function toHalf(value: number): number {
  const sign = value < 0 ? 0x8000 : 0;
  const size = Math.abs(value);
  if (size < SMALLEST_NORMAL_HALF) return sign | Math.round(size / SMALLEST_HALF);
  single.setFloat32(0, size);
  const rounded = (single.getUint32(0) + 0x1000) >>> 13;
  return sign | Math.min(rounded - ((127 - 15) << 10), 0x7bff);
}

export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const size = exponent === 0 ? fraction * SMALLEST_HALF : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -size : size;
}
