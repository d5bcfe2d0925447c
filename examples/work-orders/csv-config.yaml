# A config for a CSV by itself, with no CDF and no data model:
#   ai-extractor extract work-orders.csv --config csv-config.yaml
# With no llm section, it uses the endpoint in OPENAI_API_KEY or OPENAI_BASE_URL, or else offers the local model.

extraction:
  textProperty: description # The column that holds the text.
  properties: # Each becomes a column.
    - property: equipmentTag
      description: The tag of the equipment, which is a letter, a hyphen and three digits.
    - property: problem
      description: The kind of problem.
      allowedValues: [leak, vibration, overheating, blockage, corrosion]
    - property: partsReplaced
      type: text[]
      description: The parts that the text says were replaced. Empty if nothing was replaced.
    - property: downtimeHours
      type: number
      description: The number of hours that the equipment was out of service, if the text gives it.

prompt:
  # A small model gains much from an example or two, one of them with values left out.
  examples:
    - text: Water leak on heater H-950. Replaced the hose and the clamp. Stopped for 6 hours.
      values: { equipmentTag: H-950, problem: leak, partsReplaced: [hose, clamp], downtimeHours: 6 }
    - text: Drain D-070 is blocked. Cleared it.
      values: { equipmentTag: D-070, problem: blockage }
