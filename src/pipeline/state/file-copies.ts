import { createCipheriv, createDecipheriv, hash } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";
import type { Cdf } from "../../cdf/client.js";
import { CdfError } from "../../cdf/errors.js";
import { nodeName } from "../../cdf/ids.js";
import type { RawTable } from "../../cdf/raw.js";
import type { Copies, FileVersion } from "../../extract/related/files.js";
import { rowKey, type StateTables } from "./tables.js";

const CIPHER = "aes-256-gcm";
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
/** As base64 this is 2,000,000 characters, and RAW takes 2,621,440 in a value. */
const MOST_BYTES = 1_500_000;

/**
 * The text of each file's latest version, so that it is fetched once. Its key comes from the hash of the file's bytes,
 * which is never stored: only someone who can read that version in CDF can decrypt the copy. Losing a copy costs a fetch.
 */
export class FileCopies implements Copies {
  private readonly table: RawTable<{ file?: string; sealed?: unknown }>;
  private isUnavailable = false;

  constructor(
    private readonly tables: StateTables,
    private readonly access: "read" | "write",
  ) {
    this.table = tables.table("_files");
  }

  async get(cdf: Cdf, { id, contentHash }: FileVersion): Promise<string | undefined> {
    if (!contentHash) return undefined;
    const row = await this.attempt(() => this.table.get(cdf, rowKey(id)));
    return typeof row?.sealed === "string" ? decrypt(Buffer.from(row.sealed, "base64"), contentHash) : undefined;
  }

  async put(cdf: Cdf, { id, contentHash }: FileVersion, text: string): Promise<void> {
    if (!contentHash || this.access === "read") return;
    const bytes = encrypt(text, contentHash);
    const row = { key: rowKey(id), columns: { file: nodeName(id), sealed: bytes.toString("base64") } };
    if (bytes.length <= MOST_BYTES) await this.attempt(() => this.table.put(cdf, [row]));
  }

  private async attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (!this.tables.isOn || this.isUnavailable) return undefined;
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof CdfError)) throw error;
      if (!this.isUnavailable && this.access === "write")
        this.tables.log.warn(`Files' texts are not kept, and may be fetched again. ${error.message}`);
      this.isUnavailable = true;
      return undefined;
    }
  }
}

const keyFrom = (contentHash: string): Buffer => hash("sha256", `file copy\0${contentHash}`, "buffer");

/** The nonce follows from the text, since CDF may come to extract another text from the same bytes. */
function encrypt(text: string, contentHash: string): Buffer {
  const packed = deflateSync(text);
  const key = keyFrom(contentHash);
  const nonce = hash("sha256", Buffer.concat([key, packed]), "buffer").subarray(0, NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  return Buffer.concat([nonce, cipher.update(packed), cipher.final(), cipher.getAuthTag()]);
}

/** Undefined for a copy of another version, or a damaged one. */
function decrypt(bytes: Buffer, contentHash: string): string | undefined {
  try {
    const decipher = createDecipheriv(CIPHER, keyFrom(contentHash), bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const packed = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    return inflateSync(packed).toString();
  } catch {
    return undefined;
  }
}
