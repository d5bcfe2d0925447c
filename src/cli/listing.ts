import { statSync } from "node:fs";
import { Option } from "commander";
import { ExtractorError } from "../base/errors.js";
import type { Listing } from "../dataset/listing.js";
import { withViewListing } from "../pipeline/operate/listing.js";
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
  { skipsFiles = false } = {},
): Promise<T> {
  const narrowing = { ids: flags.node, properties: flags.property, where: flags.where, skipsFiles };
  if (file === undefined) return withViewListing(await connect(session, flags), narrowing, use);
  if (flags.local !== undefined) throw new ExtractorError(`Give either the file ${file} or --local, not both.`);
  if (flags.config === undefined) {
    throw new ExtractorError(`Add --config, with the config that "extract" had for ${file}. It names the columns.`);
  }
  const config = parseCsvConfig(session.readFile(flags.config));
  const request = { ...narrowing, file, config, format: flags, cwd: session.io.cwd };
  return withFileListing(fileInvocation(session, flags), request, (listing) => {
    for (const name of [file, listing.name]) refuseToReplace(session, name, flags.out);
    return use(listing);
  });
}

function refuseToReplace(session: Session, source: string, out: string): void {
  const [a, b] = [source, out].map((name) => statSync(session.path(name), { throwIfNoEntry: false, bigint: true }));
  if (a && a.ino === b?.ino && a.dev === b.dev) {
    throw new ExtractorError(`--out ${out} would replace ${source}, which holds the records. Give another name.`);
  }
}
