# With `stage --example`, these take the place of the defaults in a new config.<env>.yaml.
viewSpace: ai_extractor_example
viewExternalId: WorkOrder
propertiesToExtract: [discipline, downtimeHours, parts]
functionSpace: ai_extractor_example
extractorReadScope: '{"spaceIdScope": {"spaceIds": ["ai_extractor_example"]}}'
extractorWriteScope: '{"spaceIdScope": {"spaceIds": ["ai_extractor_example"]}}'
