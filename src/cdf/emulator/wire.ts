import { gunzipSync } from "node:zlib";
import { messageOf } from "../../base/errors.js";
import type { HttpRequest } from "../../base/http.js";
import { isBusy } from "./database.js";
import { ApiError, refuse } from "./errors.js";
import { parseJson } from "./json.js";

/** The local project's own limit, before and after gunzip. CDF's is not known. */
export const MOST_BODY_BYTES = 256 * 2 ** 20;

export function bodyBytes({ body = "", headers }: HttpRequest): Buffer {
  const bytes = Buffer.from(body);
  if (bytes.length === 0 || headers["content-encoding"] !== "gzip") return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_BODY_BYTES });
  } catch (error) {
    return refuse(`The body could not be gunzipped: ${messageOf(error)}.`);
  }
}

export function bodyJson(request: HttpRequest): unknown {
  const { body, headers } = request;
  const text = typeof body === "string" && !headers["content-encoding"] ? body : bodyBytes(request).toString();
  try {
    return text === "" ? {} : parseJson(text);
  } catch {
    return refuse("The body is not valid JSON.");
  }
}

export function asApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return isBusy(error)
    ? new ApiError(503, "Another process is holding the local project's file. Try again.")
    : new ApiError(500, `The local project failed: ${messageOf(error)}`);
}
