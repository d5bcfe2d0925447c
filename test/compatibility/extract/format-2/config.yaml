extraction:
  textProperty: text
  evidence: record
  properties:
    - { property: mode, allowedValues: [leak, noise, heat, stuck], learnFrom: true, minAccuracy: 0.95 }
    - { property: component }
llm: { provider: openai, model: plant-model }
