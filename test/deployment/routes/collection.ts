import * as z from "zod";
import { ApiError, identifier, itemsBody, refuse } from "../../../src/cdf/emulator/errors.js";
import type { ApiCall } from "../../../src/cdf/emulator/route.js";

export const externalId = identifier(255);
const reference = z.union([z.strictObject({ id: z.int() }), z.strictObject({ externalId })]);
const references = itemsBody(reference, 1000).extend({ ignoreUnknownIds: z.boolean().default(false) });

export type Reference = z.infer<typeof reference>;
export type Created<T> = T & { id: number; createdTime: number; lastUpdatedTime: number };

/** Resources that have an id of CDF's, and may have an external id. */
export class Collection<T extends { externalId?: string }> {
  constructor(private readonly kind: string) {}

  list(call: ApiCall): Created<T>[] {
    return call.resources.list(this.kind);
  }

  find(call: ApiCall, wanted: Reference): Created<T> | undefined {
    if ("id" in wanted) return call.resources.get(this.kind, wanted.id);
    return this.list(call).find((item) => item.externalId === wanted.externalId);
  }

  require(call: ApiCall, wanted: Reference): Created<T> {
    return this.find(call, wanted) ?? refuse(`Not found among ${this.kind}.`, { missing: [wanted] });
  }

  /** Those that the request's body names. */
  named(call: ApiCall): Created<T>[] {
    const { items, ignoreUnknownIds } = call.body(references);
    return items.flatMap((wanted) => (ignoreUnknownIds ? this.find(call, wanted) : this.require(call, wanted)) ?? []);
  }

  create(call: ApiCall, item: T): Created<T> {
    const { externalId } = item;
    if (externalId !== undefined && this.find(call, { externalId })) {
      throw new ApiError(409, `Duplicate external ids: ${externalId}`, { duplicated: [{ externalId }] });
    }
    return this.save(call, { ...item, id: call.resources.nextId(), createdTime: call.now, lastUpdatedTime: call.now });
  }

  save(call: ApiCall, item: Created<T>): Created<T> {
    return call.resources.put(this.kind, item.id, { ...item, lastUpdatedTime: call.now });
  }

  delete(call: ApiCall, { id }: { id: number }): void {
    call.resources.delete(this.kind, id);
  }
}
