import { Script } from "node:vm";
import { vi } from "vitest";

/** For the rest of this test, a redaction that cannot finish is given up after 0.1 s, and not after 5. */
export function hurryRedaction() {
  const { runInContext } = Script.prototype;
  vi.spyOn(Script.prototype, "runInContext").mockImplementation(function (context, { timeout }) {
    return runInContext.call(this, context, { timeout: Math.ceil(timeout / 50) });
  });
}
