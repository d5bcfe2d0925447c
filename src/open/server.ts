import { parse } from "node:path";
import * as z from "zod";
import { ExtractorError } from "../base/errors.js";
import { documentOf } from "../report/document.js";
import { type LocalServer, type Requests, serveLocally } from "../review/local-server.js";
import { type PageApi, pageApi } from "../review/page-api.js";
import { REVIEW_REQUESTS } from "../review/server.js";
import type { FileNames, OpenApi } from "./types.js";
import type { Workspace } from "./workspace.js";

const name = z.string();
const code = z.object({ name, variants: z.array(z.string()) });
const codeName = z.object({ property: z.string(), name: z.string() });
const codes = z.array(codeName);
const columns = z.array(name);

const REQUESTS: Requests<OpenApi> = {
  status: z.object({ known: z.number().optional() }),
  survey: z.object({}),
  propose: z.object({}),
  retry: z.object({}),
  edit: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("add"), property: name, code }),
    z.object({ kind: z.literal("change"), from: codeName, code }),
    z.object({ kind: z.literal("merge"), codes, into: codeName, words: z.array(z.string()) }),
    z.object({ kind: z.literal("move"), codes, property: name }),
    z.object({ kind: z.literal("remove"), codes }),
    z.object({ kind: z.literal("renameProperty"), property: z.string(), name }),
    z.object({ kind: z.literal("replace"), list: z.array(z.object({ property: name, codes: z.array(code) })) }),
    z.object({
      kind: z.literal("columns"),
      columns: z.object({ text: columns.min(1), coded: columns, cost: name, asset: name, date: name }).partial(),
    }),
  ]),
};

/** The review page's server, with the Codes and Report tabs added. */
export function serveWorkspace(
  workspace: Workspace,
  { port, config, output }: Omit<FileNames, "report"> & { port?: number },
): Promise<LocalServer> {
  const { audit } = workspace;
  const review = pageApi(audit);
  const api: PageApi & OpenApi = {
    ...review,
    // An audit gets no hints from the learner, and these are none of its.
    details: async ({ item }) => (await audit.details(item)) ?? review.details({ item }),
    async check({ isNew, ...request }) {
      const property = audit.about.properties.find(({ name }) => name === request.property)?.title;
      const code = { name: request.entries.at(-1) ?? "", variants: [] };
      if (isNew && property) await workspace.edit({ kind: "add", property, code });
      return review.check(request);
    },
    decide: (request) => workspace.inTurn(() => review.decide(request)),
    status: ({ known }) => workspace.status(known),
    survey: () => workspace.survey(),
    propose: () => workspace.propose(),
    edit: (edit) => workspace.edit(edit).then(() => workspace.status()),
    retry: () => {
      workspace.retry();
      return workspace.status();
    },
  };
  const files: FileNames = { config, output, report: `${parse(audit.about.title).name}.report.html` };
  const pages = {
    "/": () => documentOf("open", { ...audit.about, files }, { hasServer: true, hasFrame: true }),
    "/report": () => {
      if (!workspace.reportPage) throw new ExtractorError("There is no report yet.");
      return workspace.reportPage as Uint8Array<ArrayBuffer>;
    },
  };
  const requests = { ...REVIEW_REQUESTS, ...REQUESTS };
  return serveLocally({ id: audit.about.id, command: "open", pages, api, requests }, port);
}
