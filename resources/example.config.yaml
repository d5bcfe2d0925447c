# With `stage --example`, these take the place of the defaults.
viewSpace: ai_extractor_example
viewExternalId: WorkOrder
processingSpaces: [ai_extractor_example]
propertiesToExtract: [discipline, downtimeHours, parts]
functionSpace: ai_extractor_example
workflowClientId: ${IDP_CLIENT_ID}
workflowClientSecret: ${IDP_CLIENT_SECRET}
