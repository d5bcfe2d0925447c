space: ai_extractor_example
externalId: WorkOrder
version: v1
name: Work order
properties:
  description:
    description: What the technician wrote.
    container: { type: container, space: ai_extractor_example, externalId: WorkOrder }
    containerPropertyIdentifier: description
  discipline:
    description: The trade that does the work.
    container: { type: container, space: ai_extractor_example, externalId: WorkOrder }
    containerPropertyIdentifier: discipline
  downtimeHours:
    description: How long the equipment was out of service, in hours.
    container: { type: container, space: ai_extractor_example, externalId: WorkOrder }
    containerPropertyIdentifier: downtimeHours
  parts:
    description: The parts that were replaced.
    container: { type: container, space: ai_extractor_example, externalId: WorkOrder }
    containerPropertyIdentifier: parts
