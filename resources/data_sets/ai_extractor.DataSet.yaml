externalId: ds_ai_extractor
name: AI Property Extractor
description: The extractor's pipelines, workflow and function code.
