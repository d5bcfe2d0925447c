- name: "{{ extractionPipelineExternalId }}"
  functionExternalId: fn_ai_property_extractor
  description: Extracts properties from what changed.
  cronExpression: "{{ scheduleExpression }}"
  data:
    ExtractionPipelineExtId: "{{ extractionPipelineExternalId }}"
  authentication:
    clientId: "{{ workflowClientId }}"
    clientSecret: "{{ workflowClientSecret }}"
