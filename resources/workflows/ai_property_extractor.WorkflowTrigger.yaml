externalId: "{{ workflow }}_trigger"
workflowExternalId: "{{ workflow }}"
workflowVersion: v1
triggerRule:
  triggerType: schedule
  cronExpression: "{{ scheduleExpression }}"
authentication:
  clientId: "{{ workflowClientId }}"
  clientSecret: "{{ workflowClientSecret }}"
