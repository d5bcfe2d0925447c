import { Option } from "commander";
import { ExtractorError } from "../base/errors.js";
import type { ListableDataset } from "../dataset/dataset.js";
import type { Listing } from "../dataset/listing.js";
import { withView } from "../pipeline/operate/dataset.js";
import { parseCsvConfig } from "../table/config.js";
import type { TableFormat } from "../table/formats/table.js";
import { filesOfExtract } from "../table/job-files.js";
import { withOutput } from "../table/listing/listing.js";
import { connect, fileInvocation } from "./connect.js";
import { collecting, yesOption } from "./operator-options.js";
import { checkLearnFrom, type LearnFromFlags, learnFromOption, type ProjectFlags, tableOptions } from "./options.js";
import type { Session, WriteOutput } from "./session.js";

export interface ListingFlags extends ProjectFlags, LearnFromFlags, TableFormat {
  column?: string[];
  allColumns?: boolean;
  node?: string[];
  property?: string[];
  where?: string[];
  out: string;
  yes?: boolean;
}

/** The options of the commands that read every record of a view or a file. */
export function listingOptions(): Option[] {
  const repeatable = (flags: string, help: string): Option => new Option(flags, help).argParser(collecting(String));
  return [
    repeatable("--column <name>", "a column to include, besides those in the config's report section; repeatable"),
    new Option("--all-columns", "include every column"),
    repeatable("--node <space:id>", "only this node, or in a file the row with this id; repeatable"),
    repeatable("--property <name>", "only this extracted property; repeatable"),
    repeatable("--where <prop=value>", "only records with this value, or list item; repeatable, and all must hold"),
    yesOption("replace a file that was edited, or that we did not write"),
    learnFromOption(),
    ...tableOptions(),
  ];
}

/** Checks `--out`, and asks before it replaces someone's file. */
export function outputOf(session: Session, flags: ListingFlags, file: string | undefined): Promise<WriteOutput> {
  checkLearnFrom(flags, file);
  const inputs = [flags.config, ...(flags.learnFrom ?? []), ...filesOfExtract(session.io.cwd, file)];
  return session.output(flags.out, { yes: flags.yes, inputs });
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
  const list = async (data: ListableDataset): Promise<T> => use(await data.listing(narrowing));
  if (file === undefined) return withView(await connect(session, flags), list);
  if (flags.local !== undefined) throw new ExtractorError(`Give either the file ${file} or --local, not both.`);
  if (flags.config === undefined) {
    throw new ExtractorError(`Add --config, with the config that "extract" had for ${file}. It names the columns.`);
  }
  const config = parseCsvConfig(session.readFile(flags.config));
  const request = {
    file,
    config,
    configName: flags.config,
    learnFrom: flags.learnFrom,
    format: flags,
    cwd: session.io.cwd,
  };
  return withOutput(fileInvocation(session, flags), request, list);
}
