import { about, clientOf } from "../../review/browser/api.js";
import type { FileNames, OpenApi } from "../types.js";

export const callOpenApi = clientOf<OpenApi>();

export const { files } = about as unknown as { files: FileNames };
