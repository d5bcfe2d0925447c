externalId: "{{ extractionPipelineExternalId }}"
config:
  agent:
    externalId: "{{ agentExternalId }}"
  llm:
    provider: "{{ llmProvider }}"
    model: "{{ llmModel }}"
  view:
    space: "{{ viewSpace }}"
    externalId: "{{ viewExternalId }}"
    version: "{{ viewVersion }}"
  targetView:
    space: "{{ targetViewSpace }}"
    externalId: "{{ targetViewExternalId }}"
    version: "{{ targetViewVersion }}"
  extraction:
    textProperty: {{ textProperty }}
    aiTimestampProperty: "{{ aiTimestampProperty }}"
    properties: {{ extractionProperties }}
    propertiesToExtract: {{ propertiesToExtract }}
    aiPropertyMapping: {{ aiPropertyMapping }}
  processing:
    spaces: {{ processingSpaces }}
    batchSize: {{ batchSize }}
    llmBatchSize: {{ llmBatchSize }}
    concurrency: {{ llmConcurrency }}
    filters: {{ processingFilters }}
  spending:
    maxModelCallsPerMonth: {{ maxModelCallsPerMonth }}
    maxTokensPerMonth: {{ maxTokensPerMonth }}
    maxCostPerMonth: {{ maxCostPerMonth }}
    prices: {{ modelPrices }}
  prompt:
    # The Toolkit pastes a value in as it is. In a block, its quotes, colons and hashes are plain text.
    customInstructions: |-
      {{ customPromptInstructions }}
  stateStore:
    enabled: {{ stateStoreEnabled }}
    rawDatabase: "{{ stateStoreDatabase }}"
    rawTable: "{{ stateStoreTable }}"
    configVersion: "{{ stateStoreConfigVersion }}"
