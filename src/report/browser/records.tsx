import type { ComponentChildren, Ref, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { fieldsIn } from "../chart-labels.js";
import { formatNumber, formatShare } from "../format.js";
import { inputLabel } from "../input-label.js";
import type { PageData, PageRow, PageValue, Stretch } from "../page-data.js";
import { hitsIn } from "../search.js";
import { hueOf, MarkedText, withHits } from "./marked-text.js";

const PAGE_SIZE = 50;
/** A selection up to this size is printed whole. Of a larger one, a meeting wants only the first few, as charted. */
const MOST_PRINTED = 200;
const FIRST_PRINTED = 10;

interface Props {
  data: PageData;
  /** The places of the rows to list, in order. */
  listed: number[];
  order?: string;
  charted?: string;
  targets: string[];
  search: string;
  page: number;
  turnTo: (page: number) => void;
  heading: Ref<HTMLHeadingElement>;
}

export function Records({ data, listed, order, charted, targets, search, page, turnTo, heading }: Props): VNode {
  const pages = Math.max(1, Math.ceil(listed.length / PAGE_SIZE));
  const current = Math.min(page, pages);
  const isPrinting = useIsPrinting();
  const isExcerpt = isPrinting && listed.length > MOST_PRINTED;
  const printed = isExcerpt ? FIRST_PRINTED : MOST_PRINTED;
  const [start, size] = isPrinting ? [0, printed] : [(current - 1) * PAGE_SIZE, PAGE_SIZE];
  const rows = listed.slice(start, start + size).flatMap((place) => data.rows[place] ?? []);
  const shown = isExcerpt && charted && "name" in data.about ? rows.map((row) => withOnly(charted, row)) : rows;
  const range = `${formatNumber(start + 1)}–${formatNumber(start + shown.length)} of ${formatNumber(listed.length)}`;
  const pager = (label: string): VNode | false =>
    pages > 1 && (
      <nav class="pager" aria-label={label}>
        <button type="button" disabled={current === 1} onClick={() => turnTo(current - 1)}>
          Previous
        </button>
        <button type="button" disabled={current === pages} onClick={() => turnTo(current + 1)}>
          Next
        </button>
      </nav>
    );
  return (
    <section class="card records" aria-labelledby="records">
      <div class="records-head">
        <h2 id="records" ref={heading} tabIndex={-1}>
          Records
        </h2>
        <span role="status">{shown.length > 0 ? range : "None match"}</span>
        <span class="quiet small order">{order && `largest ${order} first`}</span>
        {pager("Pages")}
      </div>
      <table>
        <thead>
          <tr>
            <th>Text</th>
            <th>{"runId" in data.about ? "Values, before and after" : "Values"}</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((row, place) => (
            <Record key={listed[start + place]} row={row} columns={data.columns} {...{ targets, search }} />
          ))}
        </tbody>
      </table>
      {search && shown.length === 0 && "name" in data.about && (
        <p class="quiet small">To search another column, such as an order number, make the report with --column.</p>
      )}
      {pager("Pages, again")}
    </section>
  );
}

function withOnly(property: string, row: PageRow): PageRow {
  const own = ([text, ...targets]: Stretch): Stretch => [text, ...targets.filter((target) => target === property)];
  return {
    ...row,
    values: row.values.filter(({ target }) => target === property),
    inputs: row.inputs.map((input) => ({ ...input, stretches: input.stretches.map(own) })),
  };
}

function useIsPrinting(): boolean {
  const [isPrinting, setPrinting] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("beforeprint", () => setPrinting(true), listening);
    addEventListener("afterprint", () => setPrinting(false), listening);
    return () => listening.abort();
  }, []);
  return isPrinting;
}

type RecordProps = Pick<Props, "targets" | "search"> & { row: PageRow; columns: string[] };

function Record({ row, columns, targets, search }: RecordProps): VNode {
  const { id, inputs, values, cells = [], note } = row;
  const marked = (text: string): ComponentChildren => withHits(text, hitsIn(text, search));
  return (
    <tr>
      <td>
        <p class="facts quiet small">
          <bdi class="id">{marked(id)}</bdi>
          {cells.map(
            (cell, place) =>
              cell !== null && (
                <bdi key={columns[place]}>
                  {columns[place]} {marked(String(cell))}
                </bdi>
              ),
          )}
        </p>
        {inputs.map(({ name, node, stretches }) => (
          <p key={name} class="input">
            {(inputs.length > 1 || node) && <span class="quiet">{inputLabel({ name, node })}: </span>}
            <MarkedText {...{ stretches, targets, search }} />
          </p>
        ))}
        {note && <p class="warning small">{note}</p>}
      </td>
      <td>
        <dl class="values">
          {values.map((value) => (
            <div key={value.target}>
              <dt class={`swatch quiet ${hueOf(targets.indexOf(value.target))}`}>{value.target}</dt>
              <Value value={value} />
            </div>
          ))}
        </dl>
      </td>
    </tr>
  );
}

/** A finding reads "part: seal; action: replaced". */
function readable(label: string): string {
  const fields = [...(fieldsIn(label) ?? [])].filter(([, labels]) => labels.length > 0);
  return fields.map(([name, labels]) => `${name}: ${labels.join(", ")}`).join("; ") || label;
}

function Value({ value }: { value: PageValue }): VNode {
  const { before = [], after, suggestion, unquoted, isChanged, isUndone, source, confidence, cause, remark } = value;
  const origin = [source, confidence !== undefined && `${formatShare(confidence)} sure`].filter(Boolean).join(", ");
  const item = (Tag: "del" | "ins" | "bdi", label: string): VNode => <Tag class="item">{readable(label)}</Tag>;
  return (
    <dd>
      {[...new Set([...before, ...(value.takenBack ?? [])])]
        .filter((label) => !after.includes(label))
        .map((label) => item("del", label))}
      {after.map((label) => item(isChanged && !before.includes(label) ? "ins" : "bdi", label))}
      {suggestion && <bdi class="item held">held: {suggestion.map(readable).join(", ")}</bdi>}
      {origin && <span class="quiet small">{origin}</span>}
      {unquoted && (
        <span class="warning small">no evidence{after.length > 1 && ` for ${unquoted.map(readable).join(", ")}`}</span>
      )}
      {remark && <span class={`small ${cause ? "failure" : isUndone ? "warning" : "quiet"}`}>{remark}</span>}
      {after.length + before.length === 0 && !suggestion && !remark && <span class="quiet">–</span>}
    </dd>
  );
}
