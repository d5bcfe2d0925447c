import { readFileSync } from "node:fs";

export const PYTHON_MODULE = "modules/solutions/cdf_ai_extractor";
export const PYTHON_CONFIG = readFileSync(new URL("fixtures/python.config.yaml", import.meta.url), "utf8");

/** The keys that the Python module's pipeline config sets, each from its variable. */
export const STOCK_PIPELINE_CONFIG = `externalId: {{extractionPipelineExternalId}}
config:
  agent:
    externalId: {{agentExternalId}}
  view:
    space: {{viewSpace}}
    externalId: {{viewExternalId}}
    version: {{viewVersion}}
  extraction:
    textProperty: {{textProperty}}
    aiTimestampProperty: {{aiTimestampProperty}}
    propertiesToExtract: {{propertiesToExtract}}
    aiPropertyMapping: {{aiPropertyMapping}}
  processing:
    batchSize: {{batchSize}}
    llmBatchSize: {{llmBatchSize}}
    filters: {{processingFilters}}
  prompt:
    customInstructions: {{customPromptInstructions}}
    template: ""
  stateStore:
    enabled: {{stateStoreEnabled}}
    rawDatabase: {{stateStoreDatabase}}
    rawTable: {{stateStoreTable}}
    configVersion: {{stateStoreConfigVersion}}
`;

/** The files of a Toolkit project that holds a stand-in for the Python module. */
export function pythonProject(pipelineConfig = STOCK_PIPELINE_CONFIG) {
  return {
    "config.dev.yaml": PYTHON_CONFIG,
    [`${PYTHON_MODULE}/README.md`]: "The Python module.\n",
    [`${PYTHON_MODULE}/extraction_pipelines/ai_property_extractor.config.yaml`]: pipelineConfig,
    [`${PYTHON_MODULE}/functions/functions.Function.yaml`]: "- externalId: fn_ai_property_extractor\n",
    [`${PYTHON_MODULE}/functions/fn_ai_property_extractor/handler.py`]: "def handle(): ...\n",
    [`${PYTHON_MODULE}/functions/fn_ai_property_extractor/extractor.py`]: "\n",
    [`${PYTHON_MODULE}/workflows/ai_property_extractor.Workflow.yaml`]: "externalId: {{workflow}}\n",
  };
}
