- externalId: "{{ extractionPipelineExternalId }}"
  name: AI Property Extractor
  description: Holds the extractor's config, and the status of each call.
  dataSetExternalId: ds_ai_extractor
