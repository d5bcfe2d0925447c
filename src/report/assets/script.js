// Runs in the browser. Everything from the data goes in as a text node, never as markup.
const PAGE_SIZE = 50;
const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const view = { page: 0, matches: report.rows, pick: undefined };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function duration(seconds) {
  if (seconds < 100) return `${Math.round(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function showHeader() {
  const { kind, counts, usage, estimate } = report;
  document.title = kind === "run" ? `Run ${report.runId}` : "Preview";
  byId("title").textContent = document.title;
  byId("about").textContent = [report.pipeline, report.model, report.time].join(" · ");
  byId("message").textContent = report.message;
  byId("message").className = report.status;
  const roughly = usage.estimated ? "≈ " : "";
  const figures = [
    ["Processed", number(counts.processed)],
    [kind === "run" ? "Updated" : "Would change", number(counts.updated)],
    ["Empty answers", number(counts.empty)],
    ["Failed", number(counts.failed)],
    ["Model calls", number(usage.modelCalls)],
    ["Tokens in", roughly + number(usage.inputTokens)],
    ["Tokens out", roughly + number(usage.outputTokens)],
    ["Time", duration(report.durationMs / 1000)],
  ];
  if (estimate) {
    const bound = estimate.isComplete ? "≈ " : "> ";
    figures.push(
      ["Backlog", (estimate.isComplete ? "" : "> ") + number(estimate.records)],
      ["Backlog calls", bound + number(estimate.modelCalls)],
      ["Backlog tokens", bound + number(estimate.inputTokens + estimate.outputTokens)],
      ["Backlog time", estimate.seconds === null ? "not timed" : bound + duration(estimate.seconds)],
    );
  }
  byId("figures").append(
    ...figures.map(([name, value]) => element("div", "", element("dt", "", name), element("dd", "", value))),
  );
  byId("notes").append(...report.notes.map((note) => element("li", "", note)));
}

/** Bars that narrow the table to their records when clicked. */
function card(title, bars, footnote) {
  const most = Math.max(1, ...bars.map(({ count }) => count));
  const buttons = bars.map(({ label, count, className = "", test }) => {
    const button = element("button", `bar ${className}`, element("span", "", label), element("b", "", number(count)));
    button.style.setProperty("--share", `${(100 * count) / most}%`);
    button.title = label;
    button.addEventListener("click", () => {
      filter({ label: `${title}: ${label}`, test });
      byId("controls").scrollIntoView();
    });
    return button;
  });
  return element("section", "card", element("h3", "", title), ...buttons, footnote && element("p", "quiet", footnote));
}

function showSummaries() {
  for (const { target, values, otherValues, emptyRecords } of report.spreads) {
    const bars = values.map(([label, count]) => ({
      label,
      count,
      test: (value) => value.target === target && value.after.includes(label),
    }));
    const isEmpty = (value) => value.target === target && value.after.length === 0;
    if (emptyRecords > 0) bars.push({ label: "empty", count: emptyRecords, className: "none", test: isEmpty });
    byId("spreads").append(card(target, bars, otherValues > 0 && `and ${number(otherValues)} rarer values`));
  }
  if (report.spreads.length === 0) byId("spreads").append(element("p", "quiet", "None."));
  const causes = report.causes.map(([label, count]) => ({
    label,
    count,
    className: "fault",
    test: ({ cause }) => cause === label,
  }));
  byId("causes").append(causes.length > 0 ? card("By cause", causes) : element("p", "quiet", "None."));
}

function textCell({ id, note, inputs, values }) {
  const paragraphs = inputs.map(({ name, stretches }) => {
    const parts = stretches.map(([text, ...targets]) =>
      targets.length > 0 ? Object.assign(element("mark", "", text), { title: targets.join(", ") }) : text,
    );
    return element("p", "text", inputs.length > 1 && element("span", "quiet", `${name}: `), ...parts);
  });
  const cell = element("td", "", element("p", "quiet id", id), ...paragraphs, note && element("p", "note", note));
  cell.rowSpan = Math.max(1, values.length);
  return cell;
}

function items(labels, isMarked, tag) {
  return labels.map((label) => element(isMarked(label) ? tag : "span", "item", label));
}

function recordBody(row) {
  const lines = row.values.map(({ target, before, after, cause, remark }) =>
    element(
      "tr",
      "",
      element("td", "quiet", target),
      element("td", "", ...items(before, (label) => !after.includes(label), "del")),
      element(
        "td",
        "",
        ...items(after, (label) => !before.includes(label), "ins"),
        remark && element("span", cause ? "failure" : "quiet", remark),
      ),
    ),
  );
  const [first = element("tr"), ...rest] = lines;
  first.prepend(textCell(row));
  return element("tbody", "", first, ...rest);
}

function showPage(page) {
  const start = page * PAGE_SIZE;
  const shown = view.matches.slice(start, start + PAGE_SIZE);
  const table = document.querySelector("table");
  view.page = page;
  table.replaceChildren(table.tHead, ...shown.map(recordBody));
  const range = `${number(start + 1)}–${number(start + shown.length)} of ${number(view.matches.length)}`;
  byId("range").textContent = shown.length > 0 ? range : "No records";
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PAGE_SIZE >= view.matches.length;
}

function searchable(row) {
  row.searchable ??= [
    row.id,
    ...row.inputs.map(({ stretches }) => stretches.map(([text]) => text).join("")),
    ...row.values.flatMap(({ before, after, cause, remark }) => [...before, ...after, cause ? remark : ""]),
  ]
    .join("\n")
    .toLowerCase();
  return row.searchable;
}

const KINDS = {
  all: () => true,
  changed: (values) => values.some(({ isChanged }) => isChanged),
  unchanged: (values) => !KINDS.changed(values),
  failed: (values) => values.some(({ cause }) => cause),
};

function filter(pick) {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const isOfKind = KINDS[byId("show").value];
  view.pick = pick;
  view.matches = report.rows.filter(
    (row) =>
      isOfKind(row.values) &&
      (!pick || row.values.some(pick.test)) &&
      words.every((word) => searchable(row).includes(word)),
  );
  byId("clear").hidden = !pick;
  byId("clear").textContent = `${pick?.label} ✕`;
  showPage(0);
}

showHeader();
showSummaries();
filter();
for (const id of ["search", "show"]) byId(id).addEventListener("input", () => filter(view.pick));
byId("clear").addEventListener("click", () => filter());
byId("previous").addEventListener("click", () => showPage(view.page - 1));
byId("next").addEventListener("click", () => showPage(view.page + 1));
