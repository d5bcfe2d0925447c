import { chunks, signatureOf } from "../../../base/data.js";
import { ExtractorError } from "../../../base/errors.js";
import { fileError } from "../../../base/files/errors.js";
import { listNames } from "../../../base/suggest.js";
import { readCellAt } from "../../../table/formats/cells.js";
import { findColumn, requireColumn } from "../../../table/formats/columns.js";
import { type Row, readTable } from "../../../table/formats/table.js";
import { nodeName, viewName } from "../../ids.js";
import type { NodeId, View } from "../../types.js";
import type { LocalProject } from "../project.js";
import type { LoadCounts } from "./records.js";
import type { RowOptions } from "./rows.js";

const ENDS = ["startNode", "endNode"];

type Outcome = { version: number; wasModified: boolean };

/** Writes a table's rows as the edges behind one of a view's edge connections. Every row is checked first. */
export async function loadEdges(
  project: LocalProject,
  file: { path: string; name: string },
  { view, connection }: { view: View; connection: string },
  options: RowOptions,
): Promise<LoadCounts> {
  const type = edgeTypeOf(view, connection);
  const table = await readTable(file.path, file.name, { ...options, required: ENDS, expected: ["externalId"] });
  const columns = ENDS.map((name) => requireColumn(table, name, "A table of edges has startNode and endNode."));
  const idColumn = findColumn(table, options.idColumn ?? "externalId") ?? -1;
  const space = options.space ?? view.space;
  const endOf = (row: Row, column: number): NodeId => {
    const reading = readCellAt(row, column, { type: "direct" }, { space });
    if ("value" in reading && reading.value) return reading.value as NodeId;
    throw fileError(file.name, row.line, `The column "${table.columns[column]}" needs a node's id. Give it one.`);
  };
  const edges = table.rows.map((row) => {
    const [startNode, endNode] = columns.map((column) => endOf(row, column));
    const externalId = row.cells[idColumn]?.trim() || signatureOf([type, startNode, endNode]);
    return { instanceType: "edge", space, externalId, type, startNode, endNode };
  });
  const counts = { created: 0, changed: 0, unchanged: 0 };
  for (const items of chunks([...new Map(edges.map((edge) => [nodeName(edge), edge])).values()], 1000)) {
    const body = { items, autoCreateStartNodes: true, autoCreateEndNodes: true };
    for (const { version, wasModified } of project.api<{ items: Outcome[] }>("POST", "/models/instances", body).items) {
      counts[!wasModified ? "unchanged" : version === 1 ? "created" : "changed"]++;
    }
  }
  return counts;
}

function edgeTypeOf(view: View, connection: string): NodeId {
  const connections = Object.entries(view.properties).filter(([, one]) =>
    one.connectionType?.endsWith("edge_connection"),
  );
  const found = connections.find(([name]) => name === connection);
  if (found) return found[1].type as unknown as NodeId;
  const known =
    connections.length > 0
      ? `Use one of: ${listNames(connections.map(([name]) => name))}.`
      : "Name a view that has one with --view.";
  throw new ExtractorError(`The view ${viewName(view)} has no edge connection "${connection}". ${known}`);
}
