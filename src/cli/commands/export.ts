import { Argument, Option } from "commander";
import type { Listing } from "../../dataset/listing.js";
import { checkExportName, exportListing } from "../../report/export.js";
import type { CommandSpec } from "../command.js";
import { type ListingFlags, listingOptions, outputOf, withListing } from "../listing.js";
import { projectOptions } from "../options.js";
import type { CommandResult } from "../session.js";
import { counted } from "../terminal/format.js";

export const command: CommandSpec<ListingFlags & { rowPer?: string }> = {
  examples: [
    "export --out values.xlsx",
    "export --out leaks.csv --where problem=leak --column asset --column cost",
    "export orders.csv --config config.yaml --out values.jsonl",
  ],
  arguments: [new Argument("[file]", 'a file that "extract" has read or written (default: the pipeline\'s view)')],
  options: [
    new Option("--out <file>", "the file to write: .xlsx, .csv or .jsonl").makeOptionMandatory(),
    new Option("--row-per <property>", "write a row for each finding of this property, with a column for each field"),
    ...listingOptions(),
    ...projectOptions(),
  ],
  async run(session, flags, [file]) {
    checkExportName(flags.out);
    const write = await outputOf(session, flags, file);
    const use = async (listing: Listing): Promise<CommandResult> => {
      const written = await write((place) =>
        exportListing(listing, {
          ...flags,
          ...place,
          onProgress: (done) => session.terminal.progress("Exporting", done, listing.estimate),
        }),
      );
      const { name } = listing;
      return {
        json: { file: flags.out, from: name, ...written },
        text: [
          ...written.notes,
          `Wrote ${flags.out}: ${counted(written.records, flags.rowPer ? "row" : "record")} of ${name}.`,
        ].join("\n"),
      };
    };
    return withListing(session, flags, file, use, { skipsFiles: true });
  },
};
