import { ExtractorError, messageOf } from "../errors.js";

export function fileError(name: string, line: number | undefined, message: string): ExtractorError {
  return new ExtractorError(`${name}${line === undefined ? "" : `, line ${line}`}: ${message}`);
}

/** A program's array has no line for its header, which is then -1. */
export function rowError(
  { name, isArray }: { name: string; isArray?: boolean },
  line: number,
  message: string,
): ExtractorError {
  return isArray ? fileError(line < 0 ? name : `${name}[${line}]`, undefined, message) : fileError(name, line, message);
}

const SYSTEM_CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder. Check the path",
  ENOTDIR: "a part of that path is not a folder. Check the path",
  EEXIST: "a part of that path is not a folder. Check the path",
  EISDIR: "it is a folder. Name a file",
  EACCES: "permission was denied. Check the file's permissions",
  EPERM: "permission was denied. If it is open in a spreadsheet, close it",
  EBUSY: "another program holds it. If it is open in a spreadsheet, close it",
  EROFS: "the disk is read-only. Choose another place",
  ENOSPC: "the disk is full. Free some space",
  EDQUOT: "your share of the disk is full. Free some space",
  EFBIG: "it would be larger than this system allows. Choose another place",
};

export function accessError(action: "read" | "write", name: string, error: unknown): ExtractorError {
  const cause = SYSTEM_CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
  return new ExtractorError(`Could not ${action} ${name}: ${cause}.`, { cause: error });
}

/** Puts the file's name before the message of whatever `read` refuses. */
export function namingFile<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof ExtractorError) error.message = `${name}: ${error.message}`;
    throw error;
  }
}
