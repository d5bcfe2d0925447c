import { vi } from "vitest";
import { Draft } from "../../src/base/files/draft.js";

/** While `work` runs, no output can be written. The answers file still can. */
export async function onFullDisk(work) {
  const write = vi.spyOn(Draft.prototype, "write").mockImplementation(() => {
    throw Object.assign(new Error("no space"), { code: "ENOSPC", syscall: "write" });
  });
  return work().finally(() => write.mockRestore());
}
