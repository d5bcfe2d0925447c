# What the user docs of release 0.2.0 show of the public surface, as surface.ts reads it. A fact is removed only with an
# upgrade step in CHANGELOG.md.
exports:
  ["evaluate:function", "extract:function", "handle:function", "ModelError:function", "ConfigError:function",
  "ExtractorError:function"]
payload:
  {"ExtractionPipelineExtId":"ep_ai_property_extractor", "logLevel":"DEBUG", "resetState":true, "clearHistory":true,
  "maxRuntimeSeconds":60, "dryRun":true, "previewLimit":5, "retryFailed":true, "selfTest":true}
config:
  ["agent", "agent.externalId", "llm", "llm.provider", "llm.provider takes openai", "llm.provider takes azure",
  "llm.provider takes cdf", "llm.provider takes local", "llm.provider takes agent", "llm.provider takes none",
  "llm.model", "view", "view.space", "view.externalId", "view.version", "view.version = \"v1\"", "targetView",
  "targetView.space", "targetView.externalId", "targetView.version", "targetView.version = \"v1\"", "extraction",
  "extraction.textProperty", "extraction.aiTimestampProperty", "extraction.provenanceProperty",
  "extraction.properties", "extraction.properties.property", "extraction.properties.targetProperty",
  "extraction.properties.writeMode",
  "extraction.properties.writeMode takes add_new_only", "extraction.properties.writeMode takes append",
  "extraction.properties.writeMode takes overwrite", "extraction.properties.description",
  "extraction.properties.type", "extraction.properties.type takes text", "extraction.properties.type takes integer",
  "extraction.properties.type takes number", "extraction.properties.type takes boolean",
  "extraction.properties.type takes date", "extraction.properties.type takes timestamp",
  "extraction.properties.type takes json", "extraction.properties.type takes text[]",
  "extraction.properties.type takes integer[]", "extraction.properties.type takes number[]",
  "extraction.properties.type takes boolean[]", "extraction.properties.type takes date[]",
  "extraction.properties.type takes timestamp[]", "extraction.properties.type takes json[]",
  "extraction.properties.allowedValues", "extraction.properties.unit", "extraction.properties.fields",
  "extraction.properties.fields.name", "extraction.properties.fields.type",
  "extraction.properties.fields.type takes text", "extraction.properties.fields.type takes integer",
  "extraction.properties.fields.type takes number", "extraction.properties.fields.type takes boolean",
  "extraction.properties.fields.type takes date", "extraction.properties.fields.type takes timestamp",
  "extraction.properties.fields.type takes json", "extraction.properties.fields.type takes text[]",
  "extraction.properties.fields.type takes integer[]", "extraction.properties.fields.type takes number[]",
  "extraction.properties.fields.type takes boolean[]", "extraction.properties.fields.type takes date[]",
  "extraction.properties.fields.type takes timestamp[]", "extraction.properties.fields.type takes json[]",
  "extraction.properties.fields.description", "extraction.properties.fields.allowedValues",
  "extraction.properties.fields.unit", "extraction.properties.protectManualEdits",
  "extraction.properties.refreshOwnValues",
  "extraction.properties.learnFrom",
  "extraction.properties.minAccuracy", "extraction.properties.confidenceProperty", "extraction.properties.lookup",
  "extraction.properties.lookup.view", "extraction.properties.lookup.view.space",
  "extraction.properties.lookup.view.externalId", "extraction.properties.lookup.view.version",
  "extraction.properties.lookup.view.version = \"v1\"", "extraction.properties.lookup.matchOn",
  "extraction.properties.lookup.offerChoices", "extraction.properties.lookup.offerChoices = true",
  "extraction.propertiesToExtract", "extraction.aiPropertyMapping", "extraction.evidence",
  "extraction.evidence takes off", "extraction.evidence takes record", "extraction.evidence takes require",
  "extraction.redact", "extraction.redact = []", "extraction.decimalSeparator", "extraction.decimalSeparator takes .",
  "extraction.decimalSeparator takes ,", "extraction.dateOrder", "extraction.dateOrder takes DMY",
  "extraction.dateOrder takes MDY", "extraction.timeZone", "processing", "processing.batchSize",
  "processing.batchSize = 10", "processing.llmBatchSize", "processing.llmBatchSize = 1", "processing.filters",
  "processing.filters = []", "processing.filters.type", "processing.filters.type = \"equals\"",
  "processing.filters.type takes equals", "processing.filters.type takes in", "processing.filters.type takes prefix",
  "processing.filters.type takes exists", "processing.filters.type takes not_exists", "processing.filters.property",
  "processing.filters.value", "processing.filters[].type", "processing.filters[].type = \"equals\"",
  "processing.filters[].type takes equals", "processing.filters[].type takes in",
  "processing.filters[].type takes prefix", "processing.filters[].type takes exists",
  "processing.filters[].type takes not_exists", "processing.filters[].property", "processing.filters[].value",
  "processing.concurrency", "processing.concurrency = 32", "processing.changeFeed",
  "processing.changeFeed = \"watermark\"", "processing.changeFeed takes watermark",
  "processing.changeFeed takes sync", "processing.syncMode", "processing.syncMode takes twoPhase",
  "processing.syncMode takes onePhase", "processing.lagSeconds", "processing.lagSeconds = 120",
  "processing.maxAttempts", "processing.maxAttempts = 5", "processing.modelTimeoutSeconds",
  "processing.modelTimeoutSeconds = 90", "processing.maxPromptCharacters", "processing.maxPromptCharacters = 16000",
  "processing.maxRequestsPerMinute", "processing.maxTokensPerMinute", "spending", "spending.prices",
  "spending.prices.input", "spending.prices.cachedInput", "spending.prices.output", "spending.maxCostPerRun",
  "spending.maxCostPerMonth", "spending.maxModelCallsPerRun", "spending.maxTokensPerRun",
  "spending.maxModelCallsPerMonth", "spending.maxTokensPerMonth", "prompt", "prompt.customInstructions",
  "prompt.template", "prompt.examples", "prompt.examples = []", "prompt.examples.text", "prompt.examples.values",
  "prompt.examples.values = {}", "stateStore", "stateStore.enabled", "stateStore.enabled = true",
  "stateStore.rawDatabase", "stateStore.rawDatabase = \"ai_extractor_state\"", "stateStore.rawTable",
  "stateStore.rawTable = \"extraction_state\"", "stateStore.configVersion", "stateStore.trackTextChanges",
  "stateStore.trackTextChanges = true", "stateStore.forceRerun", "stateStore.forceRerun = false",
  "stateStore.resetOnVersionChange", "stateStore.resetOnVersionChange = true", "stateStore.onDefinitionChange",
  "stateStore.onDefinitionChange = \"warn\"", "stateStore.onDefinitionChange takes warn",
  "stateStore.onDefinitionChange takes reextract", "stateStore.onUnavailable", "stateStore.onUnavailable = \"fail\"",
  "stateStore.onUnavailable takes fail", "stateStore.onUnavailable takes continue", "stateStore.historyLimit",
  "stateStore.historyLimit = 1000", "alerts", "alerts.maxFailedShare", "alerts.maxEmptyShare",
  "alerts.maxBacklogAgeMinutes"]
flags:
  'ai-extractor':
    ["demo", "extract", "init", "check", "preview", "eval", "run", "status", "runs", "failures", "explain", "review",
    "report", "export", "undo", "state", "stage", "load", "serve", "--help"]
  'ai-extractor demo':
    ["--model <>", "--local []", "--local defaults to .ai-extractor/project.db", "--dotenv <>", "--json", "--help"]
  'ai-extractor extract':
    ["--config <>", "--out <>", "--model <>", "--yes", "--encoding <>", "--sheet <>", "--dotenv <>", "--json",
    "--help"]
  'ai-extractor init':
    ["--view <>", "--text <>", "--agent <>", "--model <>", "--out <>", "--out defaults to \"config.yaml\"", "--yes",
    "--local []", "--local defaults to .ai-extractor/project.db", "--dotenv <>", "--json", "--help"]
  'ai-extractor check':
    ["--local []", "--local defaults to .ai-extractor/project.db", "--config <>", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor preview':
    ["--limit <>", "--limit defaults to 10", "--reset", "--local []", "--local defaults to .ai-extractor/project.db",
    "--config <>", "--pipeline <>", "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json",
    "--help"]
  'ai-extractor eval':
    ["--compare <>", "--model <>", "--per-prompt <>", "--sample <>", "--seed <>", "--seed defaults to 1",
    "--label <>", "--blank-is-none <>", "--none <>", "--listed-in <>", "--text-match <>",
    "--text-match takes \"exact\"", "--text-match takes \"words\"", "--text-match takes \"partial\"",
    "--text-match defaults to \"words\"", "--tolerance <>", "--tolerance defaults to 0", "--misses <>",
    "--misses defaults to 10", "--encoding <>", "--sheet <>", "--local []",
    "--local defaults to .ai-extractor/project.db", "--config <>", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor run':
    ["--payload <>", "--until-done", "--local []", "--local defaults to .ai-extractor/project.db", "--config <>",
    "--pipeline <>", "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor status':
    ["--all", "--local []", "--local defaults to .ai-extractor/project.db", "--config <>", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor runs':
    ["--limit <>", "--limit defaults to 20", "--local []", "--local defaults to .ai-extractor/project.db",
    "--config <>", "--pipeline <>", "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json",
    "--help"]
  'ai-extractor failures':
    ["--retry", "--limit <>", "--limit defaults to 10", "--local []", "--local defaults to .ai-extractor/project.db",
    "--config <>", "--pipeline <>", "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json",
    "--help"]
  'ai-extractor explain':
    ["--local []", "--local defaults to .ai-extractor/project.db", "--config <>", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor report':
    ["--preview", "--reset", "--all", "--chart <>", "--sum <>", "--split <>", "--column <>", "--node <>",
    "--property <>", "--where <>", "--encoding <>", "--sheet <>", "--limit <>", "--out <>",
    "--out defaults to \"report.html\"", "--local []", "--local defaults to .ai-extractor/project.db", "--config <>",
    "--pipeline <>", "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor undo':
    ["--since <>", "--node <>", "--property <>", "--where <>", "--dry-run", "--limit <>", "--limit defaults to 20",
    "--local []", "--local defaults to .ai-extractor/project.db", "--config <>", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor state':
    ["list", "info", "reset", "--help"]
  'ai-extractor state list':
    ["--database <>", "--local []", "--local defaults to .ai-extractor/project.db", "--config <>", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor state info':
    ["--database <>", "--table <>", "--local []", "--local defaults to .ai-extractor/project.db", "--config <>",
    "--pipeline <>", "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor state reset':
    ["--node <>", "--property <>", "--where <>", "--dry-run", "--clear-history", "--yes", "--database <>",
    "--table <>", "--local []", "--local defaults to .ai-extractor/project.db", "--config <>", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor stage':
    ["--no-pipeline-config", "--no-schedule", "--no-example", "--no-data-modeling-only", "--group",
    "--env <>", "--add-variables", "--replace", "--check", "--pipeline <>", "--remove-pipeline <>", "--spaces <>",
    "--partitions <>", "--no-partitions", "--pipeline-config <>", "--schedule <>", "--scheduler <>",
    "--scheduler takes \"workflow\"", "--scheduler takes \"function\"", "--example", "--data-modeling-only",
    "--agent", "--no-agent", "--no-group", "--json", "--help"]
  'ai-extractor load':
    ["--config <>", "--view <>", "--space <>", "--edges <>", "--id-column <>", "--decimal-separator <>",
    "--decimal-separator takes \".\"", "--decimal-separator takes \",\"", "--date-order <>",
    "--date-order takes \"DMY\"", "--date-order takes \"MDY\"", "--time-zone <>", "--encoding <>", "--sheet <>",
    "--local []", "--local defaults to .ai-extractor/project.db", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--json", "--help"]
  'ai-extractor serve':
    ["--port <>", "--local []", "--local defaults to .ai-extractor/project.db", "--json", "--help"]
  'ai-extractor review':
    ["--audit <>", "--export <>", "--import <>", "--property <>", "--reviewer <>", "--port <>", "--out <>", "--yes",
    "--encoding <>", "--sheet <>", "--local []", "--local defaults to .ai-extractor/project.db", "--config <>",
    "--pipeline <>", "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
  'ai-extractor export':
    ["--out <>", "--row-per <>", "--column <>", "--node <>", "--property <>", "--where <>", "--encoding <>",
    "--sheet <>", "--local []", "--local defaults to .ai-extractor/project.db", "--config <>", "--pipeline <>",
    "--pipeline defaults to ep_ai_property_extractor", "--dotenv <>", "--json", "--help"]
results:
  '{}':
    ["status:string", "message:string", "runId:string", "stopReason:string", "retryable:boolean", "processed:number",
    "updated:number", "skipped:number", "failed:number", "asked:number", "empty:number", "refilled:number",
    "learned:number", "held:number", "propertiesWritten:number", "usage:object", "usage.modelCalls:number",
    "usage.inputTokens:number", "usage.cachedInputTokens:number", "usage.outputTokens:number",
    "usage.estimated:boolean", "usage.cost", "cursor:string", "durationMs:number", "warnings:array"]
  '{"dryRun": true}':
    ["status:string", "message:string", "runId:string", "stopReason:string", "retryable:boolean", "processed:number",
    "updated:number", "skipped:number", "failed:number", "asked:number", "empty:number", "refilled:number",
    "learned:number", "held:number", "propertiesWritten:number", "usage:object", "usage.modelCalls:number",
    "usage.inputTokens:number", "usage.cachedInputTokens:number", "usage.outputTokens:number",
    "usage.estimated:boolean", "usage.cost", "cursor", "durationMs:number", "warnings:array", "preview:object",
    "preview.estimate:object", "preview.estimate.modelCalls:number", "preview.estimate.inputTokens:number",
    "preview.estimate.outputTokens:number", "preview.estimate.cachedInputTokens:number", "preview.estimate.cost"]
  '{"selfTest": true}':
    ["status:string", "message:string", "runId:string", "stopReason:string", "retryable:boolean", "processed:number",
    "updated:number", "skipped:number", "failed:number", "asked:number", "empty:number", "refilled:number",
    "learned:number", "held:number", "propertiesWritten:number", "usage:object", "usage.modelCalls:number",
    "usage.inputTokens:number", "usage.cachedInputTokens:number", "usage.outputTokens:number",
    "usage.estimated:boolean", "usage.cost", "cursor", "durationMs:number", "warnings:array", "checks:array",
    "checks[]:object"]
  '{"clearHistory": true}':
    ["status:string", "code:string", "message:string", "runId:string", "stopReason:string", "retryable:boolean",
    "processed:number", "updated:number", "skipped:number", "failed:number", "asked:number", "empty:number",
    "refilled:number", "learned:number", "held:number", "propertiesWritten:number", "usage:object",
    "usage.modelCalls:number", "usage.inputTokens:number", "usage.cachedInputTokens:number",
    "usage.outputTokens:number", "usage.estimated:boolean", "usage.cost", "cursor", "durationMs:number",
    "warnings:array"]
onCdf:
  'init --view plant:WorkOrder/v1':
    ["textProperty:array", "textProperty[]:string", "learnFrom:object"]
  'check':
    ["status:string", "message:string", "checks:array", "checks[]:object", "warnings:array"]
  'preview':
    ["runId:string", "model:string", "status:string", "message:string", "durationMs:number", "usage:object",
    "usage.modelCalls:number", "usage.inputTokens:number", "usage.cachedInputTokens:number",
    "usage.outputTokens:number", "usage.estimated:boolean", "usage.cost", "estimate:object",
    "estimate.modelCalls:number", "estimate.inputTokens:number", "estimate.outputTokens:number",
    "estimate.cachedInputTokens:number", "estimate.cost"]
  'eval':
    ["status:string", "seed:number", "configs:array", "configs[]:object", "configs[].name:string",
    "configs[].model:string", "configs[].usage:object", "configs[].usage.modelCalls:number",
    "configs[].usage.cachedInputTokens:number", "configs[].usage.cost", "configs[].properties:array",
    "configs[].properties[]:object", "configs[].properties[].property:string", "configs[].properties[].label:string",
    "configs[].properties[].records:number", "configs[].properties[].f1:number",
    "configs[].properties[].exact:number", "configs[].properties[].f1", "configs[].properties[].exact",
    "configs[].misses:array", "configs[].misses[]:object", "configs[].misses[].property:string",
    "configs[].misses[].label:array", "configs[].misses[].label[]:string", "configs[].misses[].records:number",
    "configs[].misses[].text:string", "records:array", "records[]:object", "records[].labels:object"]
  'run':
    ["status:string", "message:string", "runId:string", "stopReason:string", "retryable:boolean", "processed:number",
    "updated:number", "skipped:number", "failed:number", "asked:number", "empty:number", "refilled:number",
    "learned:number", "held:number", "propertiesWritten:number", "usage:object", "usage.modelCalls:number",
    "usage.inputTokens:number", "usage.cachedInputTokens:number", "usage.outputTokens:number",
    "usage.estimated:boolean", "usage.cost", "cursor:string", "durationMs:number", "warnings:array"]
  'run --until-done':
    ["status:string", "message:string", "runId:string", "stopReason:string", "retryable:boolean", "processed:number",
    "updated:number", "skipped:number", "failed:number", "asked:number", "empty:number", "refilled:number",
    "learned:number", "held:number", "propertiesWritten:number", "usage:object", "usage.modelCalls:number",
    "usage.inputTokens:number", "usage.cachedInputTokens:number", "usage.outputTokens:number",
    "usage.estimated:boolean", "usage.cost", "cursor:string", "durationMs:number", "warnings:array"]
  'status':
    ["pipeline:string", "view:string", "table:string", "failures:object", "failures.due:number",
    "failures.waiting:number", "failures.parked:number"]
  'runs':
    ["runs:array", "runs[]:object", "runs[].status:string", "runs[].message:string", "runs[].processed:number"]
  'failures':
    ["records:number"]
  'failures --retry':
    ["records:number", "retry:object", "retry.status:string", "retry.message:string", "retry.processed:number",
    "retry.held:number"]
  'explain plant:unresolved':
    ["node:string", "view:string", "text:array", "text[]:object", "text[].text:string"]
  'report':
    ["model:string", "status:string", "message:string"]
  'report --preview':
    ["model:string", "status:string", "message:string"]
  'undo --since 2026-03-01':
    ["since:string"]
  'undo last --dry-run':
    ["run:string"]
  'state list':
    ["database:string"]
  'state info':
    ["database:string", "table:string", "pipeline:string"]
  'state reset':
    ["database:string", "table:string", "pipeline:string"]
  'state reset && status':
    ["pipeline:string", "view:string", "table:string", "failures:object", "failures.due:number",
    "failures.waiting:number", "failures.parked:number"]
onFiles:
  'demo':
    ["status:string", "message:string", "runId:string", "stopReason:string", "retryable:boolean", "processed:number",
    "updated:number", "skipped:number", "failed:number", "asked:number", "empty:number", "refilled:number",
    "learned:number", "held:number", "propertiesWritten:number", "usage:object", "usage.modelCalls:number",
    "usage.inputTokens:number", "usage.cachedInputTokens:number", "usage.outputTokens:number",
    "usage.estimated:boolean", "usage.cost", "cursor:string", "durationMs:number", "warnings:array"]
  'extract work-orders.csv --config csv-config.yaml':
    ["status:string", "message:string", "runId:string", "stopReason:string", "retryable:boolean", "processed:number",
    "updated:number", "skipped:number", "failed:number", "asked:number", "empty:number", "refilled:number",
    "learned:number", "held:number", "propertiesWritten:number", "usage:object", "usage.modelCalls:number",
    "usage.inputTokens:number", "usage.cachedInputTokens:number", "usage.outputTokens:number",
    "usage.estimated:boolean", "usage.cost", "cursor:string", "durationMs:number", "warnings:array", "output:string",
    "project:string", "rows:number"]
  'extract work-orders.csv --config wrong.yaml':
    ["status:string", "stopReason:string", "message:string"]
  'eval labelled.csv --config csv-config.yaml --compare other.yaml':
    ["status:string", "seed:number", "configs:array", "configs[]:object", "configs[].name:string",
    "configs[].model:string", "configs[].usage:object", "configs[].usage.modelCalls:number",
    "configs[].usage.cachedInputTokens:number", "configs[].usage.cost", "configs[].properties:array",
    "configs[].properties[]:object", "configs[].properties[].property:string", "configs[].properties[].label:string",
    "configs[].properties[].records:number", "configs[].properties[].f1:number",
    "configs[].properties[].exact:number", "configs[].misses:array", "configs[].misses[]:object",
    "configs[].misses[].property:string", "configs[].misses[].label:array", "configs[].misses[].label[]:string",
    "configs[].misses[].records:number", "configs[].misses[].text:string", "configs[].misses[].label[]:number",
    "configs[].misses[].failure:string", "records:array", "records[]:object", "records[].labels:object"]
  'load . work-orders.csv --config config.yaml':
    ["status:string", "project:string"]
  'serve':
    ["CDF_URL:string", "CDF_PROJECT:string", "CDF_TOKEN:string"]
