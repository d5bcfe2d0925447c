# Synthetic.
- space: ai_extractor_example
  externalId: WO-1
  sources:
    - source: { type: view, space: ai_extractor_example, externalId: WorkOrder, version: v1 }
      properties:
        description: Pump P-101 leaked at the shaft. Replaced the seal and the bearing. Down for 6 hours.
- space: ai_extractor_example
  externalId: WO-2
  sources:
    - source: { type: view, space: ai_extractor_example, externalId: WorkOrder, version: v1 }
      properties:
        description: Motor M-7 tripped on start. Fitted a new contactor, and it was running again after 90 minutes.
- space: ai_extractor_example
  externalId: WO-3
  sources:
    - source: { type: view, space: ai_extractor_example, externalId: WorkOrder, version: v1 }
      properties:
        description: Level transmitter LT-204 reads 4% high. Recalibrated in service.
