# What the source system writes.
- space: maintenance
  externalId: Notification
  properties:
    shortText: { type: { type: text } }
    longText: { type: { type: text } }
    workCentre: { type: { type: text } }

# What the extractor writes. In a container of its own, a source sync cannot empty it.
- space: maintenance
  externalId: Findings
  properties:
    equipment: { type: { type: direct, list: true } }
    failureMode: { type: { type: direct } }
    provenance: { type: { type: json } }

- space: maintenance
  externalId: Equipment
  properties:
    tag: { type: { type: text } }
    description: { type: { type: text } }

- space: maintenance
  externalId: FailureMode
  properties:
    name: { type: { type: text } }
    description: { type: { type: text } }
