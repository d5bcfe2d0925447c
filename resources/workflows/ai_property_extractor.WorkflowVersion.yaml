workflowExternalId: "{{ workflow }}"
version: v1
workflowDefinition:
  description: One call for each pipeline. A call that leaves work undone is resumed by the next run.
  tasks:
    # Never put resetState in this data: every run would pay for the whole view again.
    - externalId: "{{ workflow }}_extraction_task"
      type: function
      name: Extract properties
      parameters:
        function:
          externalId: fn_ai_property_extractor
          data:
            ExtractionPipelineExtId: "{{ extractionPipelineExternalId }}"
      retries: 3
      timeout: 3600
      onFailure: abortWorkflow
