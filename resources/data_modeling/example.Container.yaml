space: ai_extractor_example
externalId: WorkOrder
usedFor: node
properties:
  description:
    type: { type: text, list: false, collation: ucs_basic }
    nullable: true
  discipline:
    type:
      type: enum
      values:
        mechanical: { name: Mechanical }
        electrical: { name: Electrical }
        instrumentation: { name: Instrumentation }
    nullable: true
  downtimeHours:
    type: { type: float64, list: false }
    nullable: true
  parts:
    type: { type: text, list: true, collation: ucs_basic }
    nullable: true
