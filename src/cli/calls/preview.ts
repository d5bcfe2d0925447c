import type { Report } from "../../report/types.js";
import type { Progress } from "../../run/types.js";
import { connect } from "../connect.js";
import type { ProjectFlags } from "../options.js";
import type { Session } from "../session.js";

export async function previewOf(
  session: Session,
  flags: ProjectFlags & { reset?: boolean },
  limit: number,
): Promise<Report> {
  const { reportPreview } = await import("../../operate/report.js");
  const { payload, options } = await connect(session, flags);
  const onProgress = ({ processed, found }: Progress): void => session.terminal.progress("Trying", processed, found);
  return reportPreview({ ...payload, resetState: flags.reset }, { ...options, onProgress }, limit);
}
