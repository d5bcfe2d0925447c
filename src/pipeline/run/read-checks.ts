// The parts of the self-test that try a run's reads.

import type { Config } from "../../base/config/schema.js";
import { ExtractorError } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import type { Cdf } from "../../cdf/client.js";
import { readContent } from "../../cdf/documents.js";
import { hasStatus } from "../../cdf/errors.js";
import { nodeName, propertyPath, viewName } from "../../cdf/ids.js";
import { hasDataIn, hasNode, NodeReader, narrowed, readNotices, withinSpaces } from "../../cdf/queries.js";
import { otherSpaceOf } from "../../cdf/spaces.js";
import type { Node, ViewId } from "../../cdf/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { type FileVersion, readVersions } from "../../extract/related/files.js";
import { type Relation, sourcesOf } from "../../extract/related/relation.js";
import type { Pipeline } from "../../run/pipeline.js";
import { watchesOf } from "../changes/relations.js";
import { recordSpaces } from "./access.js";

export const SAMPLE_NODES = 100;
const FILES_TRIED = 3;
const NO_SPACES =
  "processing.spaces is not set, so each read scans the whole project, and can time out. List the spaces that the records are in";

/** A view that the config leads to, and the key that names its spaces. */
export interface FarView {
  view: ViewId;
  spaces: string[];
  hasOwnSpaces: boolean;
  key: string;
}

export function lookupViews({ rules }: Plan): FarView[] {
  return rules.flatMap(({ name, lookup }) =>
    lookup
      ? {
          ...lookup,
          spaces: lookup.spaces ?? [],
          hasOwnSpaces: lookup.spaces !== undefined && !lookup.inheritsSpaces,
          key: `lookup.spaces of ${name}`,
        }
      : [],
  );
}

export function relatedViews({ related }: Plan): FarView[] {
  return related.relations
    .filter(({ hop }) => hop.kind !== "self")
    .map((relation) => ({ ...relation, view: relation.to, key: `processing.relationSpaces.${relation.name}` }));
}

/** A misspelt space is no error to CDF: it has no nodes. */
export async function checkSpaces(cdf: Cdf, config: Config, sample: Node[], log: Log): Promise<string> {
  const spaces = recordSpaces(config);
  const seen = [...new Set(sample.map(({ space }) => space))];
  if (spaces.length === 0) log.warn(`${NO_SPACES}${seen.length > 0 ? `, such as ${seen.join(", ")}` : ""}.`);
  for (const space of spaces.filter((one) => !seen.includes(one))) {
    if (await hasNode(cdf, hasDataIn(config.view, [space]))) continue;
    log.warn(
      `${viewName(config.view)} shows no node in ${space}. Check processing.spaces, and this identity's access.`,
    );
  }
  return spaces.join(", ") || "all";
}

/** Sends the first request of each feed, and passes on what CDF has to say about it. */
export async function checkFeeds(cdf: Cdf, { config, plan }: Pipeline, log: Log): Promise<string> {
  const { changeFeed, syncMode = "twoPhase" } = config.processing;
  const sinceEver = { range: { property: ["node", "lastUpdatedTime"], gte: 0, lt: cdf.serverNow() } };
  const feeds = [
    changeFeed === "sync"
      ? ({ name: "the records", kind: syncMode, selection: plan.selection } as const)
      : ({ name: "the records", kind: "query", selection: narrowed(plan.selection, sinceEver) } as const),
    ...plan.related.relations
      .flatMap(watchesOf)
      .map(({ key, selection }) => ({ name: `the relation ${key}`, kind: "noBackfill" as const, selection })),
  ];
  for (const { name, kind, selection } of feeds) {
    const notices = await readNotices(cdf, kind, selection).catch((error) => {
      // A run falls back on onePhase too.
      if (kind !== "twoPhase" || config.processing.syncMode || !hasStatus(error, 400)) throw error;
      return readNotices(cdf, "onePhase", selection);
    });
    for (const notice of notices) log.warn(`CDF's notice on reading ${name}: ${notice}`);
  }
  return `of ${feeds.map(({ name }) => name).join(", ")} can be read`;
}

/** An empty view is no error, but every link into it would fail, and every path to it be blank. */
export async function checkShown(cdf: Cdf, role: string, views: FarView[], log: Log): Promise<string> {
  for (const { view, spaces, hasOwnSpaces, key } of views) {
    const other = hasOwnSpaces ? undefined : await otherSpaceOf(cdf, view, spaces);
    const about = `The ${role} view ${viewName(view)}`;
    if (other) {
      log.warn(`${about} has nodes in ${other}, outside processing.spaces. List the spaces that count in ${key}.`);
    } else if (!(await hasNode(cdf, hasDataIn(view, spaces)))) {
      const where = hasOwnSpaces ? `check ${key}, and ` : "";
      log.warn(`${about} shows no node. If it has some, ${where}grant dataModelInstancesAcl READ on their spaces.`);
    }
  }
  return [...new Set(views.map(({ view }) => viewName(view)))].join(", ");
}

/** Reads one file's text, as nothing else shows that this identity can. */
export async function checkFiles(cdf: Cdf, { related }: Plan, sample: Node[], log: Log): Promise<string> {
  const records = await related.withFileVersions(cdf, sample);
  const files = records.flatMap((record) => record.related?.flatMap(({ file }) => file ?? []) ?? []);
  for (const relation of related.relations) if (files.length === 0) files.push(...(await someFiles(cdf, relation)));
  const distinct = [...new Map(files.map((file) => [file.version, file])).values()];
  const tried = distinct.sort((a, b) => Number(b.hasText) - Number(a.hasText)).slice(0, FILES_TRIED);
  for (const { id } of tried) {
    const { length } = (await readContent(cdf, id)).trim();
    if (length > 0) return `${length} characters read from ${nodeName(id)}`;
  }
  const names = tried.map(({ id }) => nodeName(id)).join(", ");
  if (tried[0]?.hasText)
    throw new ExtractorError(
      `CDF has indexed a text, but gives none, for ${names}. Ask Cognite about /documents/content.`,
    );
  log.warn(`No file's text was read: ${names ? `CDF gives none for ${names}` : "no indexed file was found"}.`);
  return "none with a text was found";
}

async function someFiles(cdf: Cdf, relation: Relation): Promise<FileVersion[]> {
  const { to, file, spaces } = relation;
  if (!file) return [];
  const filter = withinSpaces({ equals: { property: propertyPath(to, file.isUploaded), value: true } }, spaces);
  const selection = { filter, sources: sourcesOf(relation) };
  const { nodes } = await new NodeReader(cdf, SAMPLE_NODES).page("query", selection, undefined);
  return [...(await readVersions(cdf, relation, nodes)).values()].filter((version) => version !== "waiting");
}
