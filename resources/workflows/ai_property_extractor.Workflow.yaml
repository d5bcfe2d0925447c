externalId: "{{ workflow }}"
description: Calls the AI Property Extractor.
dataSetExternalId: ds_ai_extractor
maxConcurrentExecutions: 1
