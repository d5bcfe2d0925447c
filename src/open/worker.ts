// `Tasks` in a child process, so that the server answers at once while they run.
import type { ChildProcess } from "node:child_process";
import { ExtractorError, messageOf } from "../base/errors.js";
import { type Setup, Tasks } from "./tasks.js";

export type Worker = Pick<Tasks, keyof Tasks> & { close?(): void };

type Request = { id: number; task: keyof Tasks; setup: Setup };
type Reply = { id: number; result?: unknown; error?: string };

/** The child's side. It ends with its parent, which also decides what Ctrl-C means. */
export function serveTasks(): void {
  const tasks = new Tasks();
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ id, task, setup }: Request) => {
    const reply = await (tasks[task](setup) as Promise<unknown>).then(
      (result): Reply => ({ id, result }),
      (error): Reply => ({ id, error: messageOf(error) }),
    );
    process.send?.(reply, undefined, undefined, () => {});
  });
}

/** The parent's side. A child that has died, as for lack of memory, is started again by the next task. */
export function childWorker(fork: () => ChildProcess): Worker {
  const waiting = new Map<number, (reply: Omit<Reply, "id">) => void>();
  let lastId = 0;
  let child: ChildProcess | undefined;
  const start = (): ChildProcess => {
    const fail = (cause: unknown): void => {
      child = undefined;
      const error = `The background work ended unexpectedly (${messageOf(cause)}).`;
      for (const settle of waiting.values()) settle({ error });
    };
    return fork()
      .on("message", (reply: Reply) => waiting.get(reply.id)?.(reply))
      .on("error", fail)
      .on("exit", (code, signal) => fail(signal ?? `exit code ${code}`));
  };
  const run =
    <Task extends keyof Tasks>(task: Task) =>
    async (setup?: Setup): Promise<Awaited<ReturnType<Tasks[Task]>>> => {
      const id = ++lastId;
      child ??= start();
      child.send({ id, task, setup });
      const { result, error } = await new Promise<Omit<Reply, "id">>((settle) => waiting.set(id, settle));
      waiting.delete(id);
      if (error !== undefined) throw new ExtractorError(error);
      return result as Awaited<ReturnType<Tasks[Task]>>;
    };
  child = start();
  return {
    ...{ extract: run("extract"), draw: run("draw"), report: run("report"), cancel: run("cancel") },
    ...{ survey: run("survey"), propose: run("propose") },
    close: () => child?.kill("SIGKILL"),
  };
}
