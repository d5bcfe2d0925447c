import { standardUnits } from "../../../extract/units/standard.js";
import type { Unit } from "../../types.js";

let units: Unit[] | undefined;

export function localUnits(): Unit[] {
  units ??= standardUnits({ inCdf: true });
  return units;
}

/**
 * The local catalogue is a part of CDF's, so it refuses only an id that it can tell is wrong: one of another form, or a
 * plain word under a quantity whose plain units it has.
 */
export function mayBeUnit(id: string): boolean {
  const [, quantity, name = ""] = /^([a-z_]+):([\w-]+)$/.exec(id) ?? [];
  const kin = localUnits().filter(({ externalId }) => externalId.startsWith(`${quantity}:`));
  const isWhole = /^(length|area|mass|time|temperature|pressure)$/.test(quantity ?? "") && /^[a-z]+$/.test(name);
  return quantity !== undefined && (!isWhole || kin.some(({ externalId }) => externalId === id));
}
