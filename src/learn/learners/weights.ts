/** Weights are kept as whole multiples of this. */
const WEIGHT_UNIT = 1 / 128;

/** The weights that matter, by feature: those of feature `f` stand from `starts[f]` to `starts[f + 1]`. */
export interface Weights {
  starts: Int32Array;
  outputs: Uint16Array;
  amounts: Int16Array;
}

/** The weights of one class or tag. */
export interface ClassWeights {
  features: number[];
  amounts: number[];
}

/** Rounds weights, and drops those under `least`. Each feature has `width` of them in a row. */
export function columnsOf(weights: Float32Array, width: number, least: number): ClassWeights[] {
  const columns = Array.from({ length: width }, (): ClassWeights => ({ features: [], amounts: [] }));
  for (let at = 0; at < weights.length; at++) {
    const weight = weights[at] as number;
    if (Math.abs(weight) < least) continue;
    const { features, amounts } = columns[at % width] as ClassWeights;
    features.push(Math.floor(at / width));
    amounts.push(Math.max(-32_767, Math.min(32_767, Math.round(weight / WEIGHT_UNIT))));
  }
  return columns;
}

export function weightsOf(columns: readonly ClassWeights[], featureCount: number): Weights {
  const starts = new Int32Array(featureCount + 1);
  for (const { features } of columns) for (const feature of features) (starts[feature + 1] as number)++;
  for (let feature = 0; feature < featureCount; feature++) (starts[feature + 1] as number) += starts[feature] as number;
  const outputs = new Uint16Array(starts[featureCount] as number);
  const amounts = new Int16Array(outputs.length);
  const next = starts.slice();
  columns.forEach((column, output) => {
    for (let at = 0; at < column.features.length; at++) {
      const place = (next[column.features[at] as number] as number)++;
      outputs[place] = output;
      amounts[place] = column.amounts[at] as number;
    }
  });
  return { starts, outputs, amounts };
}

/** Adds a feature's weights, `times` over, to the sums from `offset` on. */
export function addWeights(weights: Weights, feature: number, times: number, sums: Float64Array, offset = 0): void {
  const { starts, outputs, amounts } = weights;
  const start = starts[feature] as number;
  const end = starts[feature + 1] as number;
  const scale = times * WEIGHT_UNIT;
  for (let at = start; at < end; at++) {
    (sums[offset + (outputs[at] as number)] as number) += scale * (amounts[at] as number);
  }
}

/** A feature's outputs are in order, so the search ends early. */
export function weightOf({ starts, outputs, amounts }: Weights, feature: number, output: number): number {
  const end = starts[feature + 1] as number;
  let at = starts[feature] as number;
  while (at < end && (outputs[at] as number) < output) at++;
  return at < end && outputs[at] === output ? (amounts[at] as number) * WEIGHT_UNIT : 0;
}
