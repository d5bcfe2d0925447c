name: gp_ai_property_extractor
sourceId: "{{ extractorGroupSourceId }}"
capabilities:
  # A view can draw on containers and views in any space. This shows schemas, never data.
  - dataModelsAcl:
      actions: [READ]
      scope:
        all: {}
  - dataModelInstancesAcl:
      actions: [READ]
      scope: {{ extractorReadScope }}
  # Unlike WRITE, this can neither create nor delete a node.
  - dataModelInstancesAcl:
      actions: [WRITE_PROPERTIES]
      scope: {{ extractorWriteScope }}
  - rawAcl:
      actions: [READ, WRITE]
      scope:
        tableScope:
          dbsToTables:
            "{{ stateStoreDatabase }}":
              - "{{ stateStoreTable }}"
              - "{{ stateStoreTable }}_failures"
              - "{{ stateStoreTable }}_runs"
              - "{{ stateStoreTable }}_reviews"
  - extractionConfigsAcl:
      actions: [READ]
      scope:
        datasetScope:
          ids: [ds_ai_extractor]
  - extractionRunsAcl:
      actions: [READ, WRITE]
      scope:
        datasetScope:
          ids: [ds_ai_extractor]
  # For `status --all`, which lists the pipelines. This shows their names, not their configs.
  - extractionPipelinesAcl:
      actions: [READ]
      scope:
        datasetScope:
          ids: [ds_ai_extractor]
  - datasetsAcl:
      actions: [READ]
      scope:
        idScope:
          ids: [ds_ai_extractor]
  - agentsAcl:
      actions: [READ, RUN]
      scope:
        agentExternalIdScope:
          externalIds: ["{{ agentExternalId }}"]
  # The rest is for the schedule, which calls the function as this identity.
  - functionsAcl:
      actions: [READ, RUN]
      scope:
        all: {}
  - sessionsAcl:
      actions: [CREATE]
      scope:
        all: {}
  - workflowOrchestrationAcl:
      actions: [READ, WRITE]
      scope:
        datasetScope:
          ids: [ds_ai_extractor]
