# The module's variables. The Toolkit does not read this file: it reads config.<env>.yaml, where they belong under
# variables.modules.cdf_ai_extractor. Write a map, or a list of maps, as JSON in single quotes, and nothing as "".

# The view that holds the text, and the property or list of properties that the text is in.
viewSpace: ""
viewExternalId: ""
viewVersion: v1
textProperty: description
# The spaces that the records are in, as a list such as [plant_a].
processingSpaces: []

# The view that is written to. Empty: the same view.
targetViewSpace: ""
targetViewExternalId: ""
targetViewVersion: v1

# What to extract, with a write mode and a target for each, such as
# '[{"property": "tags", "targetProperty": "aiTags", "writeMode": "append"}]'. It overrides the next two.
extractionProperties: ""
# The short form, with no write mode. Empty: every property that can be filled.
propertiesToExtract: [tags]
aiPropertyMapping: '{}'
# Optional. With append or overwrite, a timestamp property that gets the time of each answer.
aiTimestampProperty: ""
# Only nodes that match all of these are read, such as '[{"property": "status", "value": "open"}]'.
processingFilters: []
customPromptInstructions: ""

# The model: the Atlas AI agent, unless llmProvider is openai, azure or cdf.
agentExternalId: ai_property_extractor_agent
# Empty: the project's default model and runtime version. The version decides the agent's built-in prompt and tools.
# Stage again after you fill one in, or empty it.
extractorAgentModel: ""
extractorAgentRuntimeVersion: ""
llmProvider: ""
llmModel: ""
# More keys for the function's definition, such as the model's key:
# '{"secrets": {"openai-api-key": "${OPENAI_API_KEY}"}}'
extractorFunctionSettings: '{}'

# Records between two cursor positions, records in one prompt, and the most model requests at once.
batchSize: 10
llmBatchSize: 1
llmConcurrency: 32
# Caps for a calendar month, for each pipeline. One is required. `ai-extractor preview` tells what a backlog needs.
maxModelCallsPerMonth: 10000
maxTokensPerMonth: ""
maxCostPerMonth: ""
# For a million tokens, as '{"input": 0.40, "output": 1.60}'. A cap on cost needs them where the model is an agent.
modelPrices: ""

stateStoreEnabled: true
stateStoreDatabase: ai_extractor_state
stateStoreTable: extraction_state
# Changing this asks the model about everything again.
stateStoreConfigVersion: v1

extractionPipelineExternalId: ep_ai_property_extractor
workflow: wf_ai_property_extractor
# A call works for up to 9 minutes, so this drains a backlog with hardly a pause.
scheduleExpression: "*/10 * * * *"
# In its place with `stage --on-change`, where a schedule is only for retries, backlogs and related nodes.
onChangeScheduleExpression: "0 * * * *"
# The client that scheduled calls run as. The Toolkit fills these from the environment when it deploys.
workflowClientId: ${AI_EXTRACTOR_CLIENT_ID}
workflowClientSecret: ${AI_EXTRACTOR_CLIENT_SECRET}

# The id, at your identity provider, of a group that holds that client.
extractorGroupSourceId: ""
# The instances that it may read and change. Empty: those in the spaces that the pipeline's config names. Otherwise
# write a scope, such as '{"spaceIdScope": {"spaceIds": ["plant_a"]}}'. Stage again after you fill one in, or empty it.
extractorReadScope: ""
extractorWriteScope: ""

# With `stage --data-modeling-only`: the space that holds the function's code.
functionSpace: springfield_instances
