import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Description } from "./description.js";
import { ggufHeader, padding, type TensorEntry, tensorBytes } from "./gguf.js";
import { type Encoding, F32, Q4_0, Q8_0 } from "./quantise.js";
import { listTensors, readValues, type StoredTensor } from "./safetensors.js";

export type Quantisation = "Q8_0" | "Q4_0";

export interface Conversion {
  description: Description;
  /** The safetensors file, or all of its shards. */
  weights: string[];
  quantisation: Quantisation;
  target: string;
  onProgress(done: number, total: number): void;
}

type Planned = TensorEntry & { source: StoredTensor };

const HEADS_PER_READ = 8;

const NAMES: Record<string, string> = {
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  lm_head: "output",
};
const LAYER_NAMES: Record<string, string> = {
  input_layernorm: "attn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  post_attention_layernorm: "ffn_norm",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

/** Writes a Llama-architecture model as GGUF, holding a few hundred rows in memory at a time. */
export async function convertToGguf(conversion: Conversion, signal: AbortSignal): Promise<void> {
  const { description, weights, quantisation, target } = conversion;
  const stored = (await Promise.all(weights.map(listTensors))).flat();
  const tensors = stored
    .filter(({ name }) => !name.endsWith("rotary_emb.inv_freq"))
    // llama.cpp uses the embeddings as the output layer when there is none.
    .filter(({ name }) => !(description.tiedEmbeddings && name === "lm_head.weight"))
    .map((source) => plan(source, quantisation));
  await pipeline(ggufBytes(tensors, conversion), createWriteStream(target), { signal });
}

function plan(source: StoredTensor, quantisation: Quantisation): Planned {
  const [, layer, part = ""] = /^(?:model\.layers\.(\d+)\.)?(.+)\.weight$/.exec(source.name) ?? [];
  const known = layer === undefined ? NAMES[part] : LAYER_NAMES[part];
  if (!known) throw new Error(`it has a tensor that is not converted, ${source.name}`);
  const name = layer === undefined ? `${known}.weight` : `blk.${layer}.${known}.weight`;
  return { name, shape: source.shape, encoding: encodingOf(known, source.shape, quantisation), source };
}

function encodingOf(part: string, shape: number[], quantisation: Quantisation): Encoding {
  const [, columns] = shape;
  if (columns === undefined || columns % Q8_0.blockLength !== 0) return F32;
  const sensitive = ["token_embd", "output", "attn_v"].includes(part);
  return quantisation === "Q4_0" && !sensitive ? Q4_0 : Q8_0;
}

async function* ggufBytes(tensors: Planned[], { description, onProgress }: Conversion): AsyncGenerator<Uint8Array> {
  const total = tensors.reduce((sum, tensor) => sum + tensorBytes(tensor), 0);
  let done = 0;
  yield ggufHeader(description.metadata, tensors);
  for (const tensor of tensors) {
    yield* encodedRows(tensor, description.headLength);
    yield padding(tensorBytes(tensor));
    done += tensorBytes(tensor);
    onProgress(done, total);
  }
}

async function* encodedRows(tensor: Planned, headLength: number): AsyncGenerator<Uint8Array> {
  const [rows = 1, columns = 1] = tensor.shape;
  const rowsPerRead = headLength * HEADS_PER_READ;
  const rotated = /\.attn_[qk]\./.test(tensor.name);
  for (let row = 0; row < rows; row += rowsPerRead) {
    const values = await readValues(tensor.source, row * columns, Math.min(rowsPerRead, rows - row) * columns);
    yield tensor.encoding.encode(rotated ? interleaveHeads(values, columns, headLength) : values);
  }
}

/** Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows. */
function interleaveHeads(values: Float32Array, columns: number, headLength: number): Float32Array {
  const interleaved = new Float32Array(values.length);
  for (let row = 0; row < values.length / columns; row++) {
    const inHead = row % headLength;
    const from = row - inHead + (inHead >> 1) + (inHead % 2) * (headLength / 2);
    interleaved.set(values.subarray(from * columns, (from + 1) * columns), row * columns);
  }
  return interleaved;
}
