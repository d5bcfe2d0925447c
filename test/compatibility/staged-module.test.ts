import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { MODULE, toolkitProject } from "../cdf/toolkit/staged.js";

const RELEASED = parse(readFileSync(new URL("staged-module.yaml", import.meta.url), "utf8"));
const NOTES = "agent: {externalId: a}\nview: {space: plant, externalId: Note}\nextraction: {textProperty: t}\n";

it.each([[[]], [["--pipeline", "notes", "--pipeline-config", "notes.yaml"]]])(
  "updates the release's module in place, with its ids and tables: stage %j",
  async (args) => {
    const project = toolkitProject({ ...RELEASED, "notes.yaml": NOTES });
    const kept = ["ExtractionPipeline", "Workflow", "WorkflowVersion", "WorkflowTrigger"].map(
      (kind) => `${kind.startsWith("W") ? "workflows" : "extraction_pipelines"}/ai_property_extractor.${kind}.yaml`,
    );
    const before = kept.map(project.resource);
    const { json } = await project.stage(...args, "--json");
    expect(json).toMatchObject({ status: "success", kept: [], conflicts: [] });
    expect(json.changes.filter(({ action, path }) => action !== "write" || !path.startsWith(MODULE))).toEqual([]);
    expect(json.notes.join()).not.toContain("stays in CDF");
    expect(kept.map(project.resource)).toEqual(before);
    expect(project.resource("auth/ai_property_extractor.Group.yaml").name).toBe("gp_ai_property_extractor");
    expect(json.pipelines[0].extractionPipelines).toEqual(
      ["north", "south"].map((name) => ({
        externalId: `ep_ai_property_extractor_${name}`,
        stateTable: `ai_extractor_state/extraction_state_${name}`,
      })),
    );
    expect((await project.stage("--check")).code).toBe(0);
  },
);
