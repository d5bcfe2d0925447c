import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { token } from "../../review/browser/api.js";
import type { Status } from "../types.js";
import { files } from "./api.js";
import { Waiting } from "./waiting.js";

/** The browser's menu prints the outer page, which would cut the frame off. So the report takes that page's place. */
function standInForPrint(report: Window): void {
  report.dispatchEvent(new Event("beforeprint"));
  const style = new CSSStyleSheet();
  const rules = [...report.document.styleSheets].flatMap(({ cssRules }) => [...cssRules]);
  style.replaceSync(`${rules.map(({ cssText }) => cssText).join("")} .bar, .problems, main.report { display: none }`);
  // The frame may load a newer report meanwhile.
  const { body } = report.document;
  const content = [...body.children].filter(({ tagName }) => tagName !== "SCRIPT");
  const show = (isReport: boolean): void => {
    for (const own of document.styleSheets) own.disabled = isReport;
    document.adoptedStyleSheets = isReport ? [style] : [];
    (isReport ? document.body : body).prepend(...content);
  };
  const restore = (): void => {
    show(false);
    report.dispatchEvent(new Event("afterprint"));
  };
  show(true);
  addEventListener("afterprint", restore, { once: true });
}

/** The report page itself, in a frame. A large one takes a while to open, so it is loaded only while it is shown. */
export function ReportTab({ status, isShown }: { status: Status; isShown: boolean }): VNode {
  const { reportKey, work, problem } = status;
  const standing = problem ? "This report lacks your latest changes." : "Up to date.";
  const frame = useRef<HTMLIFrameElement>(null);
  const requestedKey = useRef<string | undefined>(undefined);
  const [shownKey, setShownKey] = useState<string>();
  const isBehind = work !== undefined || shownKey !== reportKey;
  const address = `/report?token=${token()}&version=${reportKey}`;
  const print = (): void => frame.current?.contentWindow?.print();
  const printOnKey = (event: KeyboardEvent): void => {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "p") return;
    event.preventDefault();
    print();
  };
  const onLoad = (): void => {
    const shown = frame.current?.contentWindow;
    shown?.addEventListener("keydown", printOnKey);
    setShownKey(new URLSearchParams(shown?.location.search).get("version") ?? undefined);
  };
  useEffect(() => {
    const shown = frame.current?.contentWindow;
    if (!isShown || !shown || !reportKey) return undefined;
    // The part after # has the reader's filters.
    if (requestedKey.current !== reportKey) shown.location.replace(address + shown.location.hash);
    requestedKey.current = reportKey;
    addEventListener("keydown", printOnKey);
    const unfold = (): void => standInForPrint(shown);
    addEventListener("beforeprint", unfold);
    return () => {
      removeEventListener("keydown", printOnKey);
      removeEventListener("beforeprint", unfold);
    };
  }, [isShown, reportKey]);
  return (
    <main class="report" hidden={!isShown}>
      {reportKey ? (
        <div class="toolbar">
          <p class="quiet small">{isBehind ? "Your latest changes will show in a moment." : standing}</p>
          <a class="button" href={address} download={files.report}>
            Save as HTML
          </a>
          <button type="button" onClick={print}>
            Print
          </button>
        </div>
      ) : status.isTooLarge ? (
        <p class="card ending">
          This file has too many rows for one report. <a href="#review">Review</a> shows the largest totals of all rows.
          For a report on a part, such as one machine, run "ai-extractor report" with --where.
        </p>
      ) : (
        <Waiting status={status} subject="the report" />
      )}
      <iframe ref={frame} title="Report" hidden={!reportKey} onLoad={onLoad} />
    </main>
  );
}
