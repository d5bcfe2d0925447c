import type { VNode } from "preact";
import type { Status } from "../types.js";

export function Waiting({ status: { problem, work }, subject }: { status: Status; subject: string }): VNode {
  return (
    <div class="card ending" role="status">
      {problem && !work ? (
        <p class="quiet">The problem above keeps {subject} from being made.</p>
      ) : (
        <p class="quiet busy">Making {subject}…</p>
      )}
    </div>
  );
}
