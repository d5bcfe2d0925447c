// The library's streaming writer knows no drop-downs, and its other one needs several kB for each row. So a large
// workbook is put together from one of each.
import { constants, deflateRawSync } from "node:zlib";
import { Unzip, unzipSync, Zip, ZipPassThrough } from "fflate";

const [SHEET, STYLES] = ["xl/worksheets/sheet1.xml", "xl/styles.xml"];
const END_OF_ROWS = "</sheetData>";
/** A streamed sheet has nothing after its rows. */
const ENDING_BYTES = `${END_OF_ROWS}</worksheet>`.length;

/** Node's deflate is several times as fast as fflate's. */
class Deflated extends ZipPassThrough {
  override compression = 8;

  protected override process(chunk: Uint8Array<ArrayBuffer>, isLast: boolean): void {
    const finishFlush = isLast ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
    this.ondata(null, deflateRawSync(chunk, { level: 2, finishFlush }), isLast);
  }
}

/** The workbook `frame`, with the first sheet's rows and the styles of `streamed`, which must not be compressed. */
export async function* withRows(frame: Uint8Array, streamed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const written: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    written.push(bytes);
  });
  const add = (name: string): Deflated => {
    const part = new Deflated(name);
    zip.add(part);
    return part;
  };
  const { [SHEET]: sheet = [], [STYLES]: _, ...others } = unzipSync(frame);
  for (const [name, bytes] of Object.entries(others)) add(name).push(bytes, true);
  const framed = Buffer.from(sheet);

  const unzip = new Unzip((file) => {
    if (file.name !== SHEET && file.name !== STYLES) return;
    const part = add(file.name);
    let held = Buffer.alloc(0);
    file.ondata = (error, bytes, isLast) => {
      if (error) throw error;
      const all = Buffer.concat([held, bytes]);
      held = all.subarray(-ENDING_BYTES);
      part.push(all.subarray(0, -ENDING_BYTES));
      if (isLast) part.push(file.name === SHEET ? framed.subarray(framed.lastIndexOf(END_OF_ROWS)) : held, true);
    };
    file.start();
  });
  for await (const bytes of streamed) {
    unzip.push(bytes);
    yield* written.splice(0);
  }
  unzip.push(new Uint8Array(), true);
  zip.end();
  yield* written;
}
