import { render, type VNode } from "preact";
import { about } from "../../review/browser/api.js";
import { listenForKeys } from "../../review/browser/commands.js";
import { AppState, TABS } from "./app-state.js";
import { CodesTab } from "./codes-tab.js";
import { unsavedEdits } from "./edit-queue.js";
import { ReportTab } from "./report-tab.js";
import { ReviewTab } from "./review-tab.js";

function Page({ app }: { app: AppState }): VNode {
  const { tab, status } = app;
  return (
    <>
      <header class="bar">
        <h1>{about.title}</h1>
        <nav aria-label="Steps">
          {TABS.map((name) => (
            <a key={name} href={`#${name.toLowerCase()}`} aria-current={name === tab ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <Activity app={app} />
      </header>
      <Problems app={app} />
      {status && tab === "Codes" && <CodesTab app={app} status={status} />}
      {status && tab === "Review" && <ReviewTab app={app} status={status} />}
      {status && <ReportTab status={status} isShown={tab === "Report"} />}
    </>
  );
}

function Activity({ app: { status, review, error } }: { app: AppState }): VNode {
  const pending = review?.saveQueue.pending.filter(({ refusal }) => refusal?.status !== "stale") ?? [];
  const unsaved = unsavedEdits() + pending.length;
  const isStuck = unsaved > 0 && (error !== undefined || pending.some(({ refusal }) => refusal));
  return (
    <p class="activity small quiet">
      {status?.work && !error && <span class="busy">{status.work}…</span>}
      {isStuck ? (
        <span class="failure">{unsaved} not saved</span>
      ) : (
        <span>{unsaved > 0 ? "Saving…" : "All saved"}</span>
      )}
    </p>
  );
}

function Problems({ app }: { app: AppState }): VNode {
  const { error, status, edits } = app;
  return (
    <div class="problems" role="alert">
      {error && <p class="notice">{error} This browser keeps your edits and decisions until then.</p>}
      {!error && status?.problem && (
        <div class="notice">
          <p class="text">{status.problem}</p>
          <button type="button" onClick={() => app.retry()}>
            Try again
          </button>
        </div>
      )}
      {edits.refusal && (
        <div class="notice">
          <p class="text">
            <strong>Not changed.</strong> {edits.refusal}
          </p>
          <button type="button" onClick={() => edits.dismiss()}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}

const root = document.getElementById("app") ?? document.body;
const app: AppState = new AppState(() => render(<Page app={app} />, root));
document.title = `${about.title} · AI Property Extractor`;
listenForKeys(() => app.activeReview);
// A field saves its text when it loses the focus.
addEventListener("beforeunload", () => (document.activeElement as HTMLElement | null)?.blur());
app.draw();
void app.follow();
