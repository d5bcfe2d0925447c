# This only wakes the function, which finds the changes by its own cursor. So it selects no properties.
externalId: "{{ workflow }}_on_change"
workflowExternalId: "{{ workflow }}"
workflowVersion: v1
triggerRule:
  triggerType: dataModeling
  # CDF fires when a batch is full, or after this many seconds. The query's limit must equal batchSize.
  batchSize: 1000
  batchTimeout: 30
  dataModelingQuery:
    with:
      changed:
        limit: 1000
        mode: noBackfill
        nodes:
          filter: {}
    select:
      changed: {}
authentication:
  clientId: "{{ workflowClientId }}"
  clientSecret: "{{ workflowClientSecret }}"
