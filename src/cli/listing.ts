import { statSync } from "node:fs";
import { Option } from "commander";
import { ExtractorError } from "../base/errors.js";
import { parseNodeName } from "../cdf/ids.js";
import type { NodeId } from "../cdf/types.js";
import { withViewListing } from "../pipeline/operate/listing.js";
import type { Depth } from "../pipeline/related/related.js";
import type { Listing } from "../report/types.js";
import { parseCsvConfig } from "../table/config.js";
import type { TableFormat } from "../table/formats/table.js";
import { withFileListing } from "../table/listing/listing.js";
import { connect, fileInvocation } from "./connect.js";
import { collecting } from "./operator-options.js";
import { type ProjectFlags, tableOptions } from "./options.js";
import type { Session } from "./session.js";

export interface ListingFlags extends ProjectFlags, TableFormat {
  column?: string[];
  node?: string[];
  property?: string[];
  where?: string[];
  out: string;
}

/** The options of the commands that read every record of a view or a file. */
export function listingOptions(defaultColumns: string): Option[] {
  const repeatable = (flags: string, help: string): Option => new Option(flags, help).argParser(collecting(String));
  return [
    repeatable("--column <name>", `a column to include; repeatable (default: ${defaultColumns})`),
    repeatable("--node <space:id>", "only this node, or in a file the row with this id; repeatable"),
    repeatable("--property <name>", "only this extracted property; repeatable"),
    repeatable("--where <prop=value>", "only records with this value, or list item; repeatable, and all must hold"),
    ...tableOptions(),
  ];
}

/** The records of the file, if one is named, and otherwise those of the pipeline's view. */
export async function withListing<T>(
  session: Session,
  flags: ListingFlags,
  file: string | undefined,
  use: (listing: Listing) => Promise<T>,
  depth?: Depth,
): Promise<T> {
  const narrowing = { properties: flags.property, where: flags.where };
  if (file === undefined) {
    const nodes = flags.node?.map(nodeNamed);
    return withViewListing(await connect(session, flags), { ...narrowing, nodes }, use, depth);
  }
  if (flags.local !== undefined) throw new ExtractorError(`Give either the file ${file} or --local, not both.`);
  if (flags.config === undefined) {
    throw new ExtractorError(`Add --config, with the config that "extract" had for ${file}. It names the columns.`);
  }
  const config = parseCsvConfig(session.readFile(flags.config));
  const request = { ...narrowing, ids: flags.node, file, config, format: flags, cwd: session.io.cwd };
  return withFileListing(fileInvocation(session, flags), request, (listing) => {
    for (const name of [file, listing.name]) refuseToReplace(session, name, flags.out);
    return use(listing);
  });
}

function nodeNamed(text: string): NodeId {
  const id = parseNodeName(text);
  if (id) return id;
  throw new ExtractorError(`--node ${text}: give the node as SPACE:ID, such as plant:WO-1001.`);
}

function refuseToReplace(session: Session, source: string, out: string): void {
  const [a, b] = [source, out].map((name) => statSync(session.path(name), { throwIfNoEntry: false, bigint: true }));
  if (a && a.ino === b?.ino && a.dev === b.dev) {
    throw new ExtractorError(`--out ${out} would replace ${source}, which holds the records. Give another name.`);
  }
}
