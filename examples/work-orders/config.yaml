# The extraction pipeline's config for the synthetic work orders in this folder.
# It has no llm section, so the demo uses the endpoint in OPENAI_API_KEY or OPENAI_BASE_URL, or else the local model.

view:
  space: sample
  externalId: WorkOrder
  version: v1

extraction:
  textProperty: description
  # Types and descriptions come from the view and its container.
  # With refreshOwnValues, an edited text replaces or withdraws the values that were extracted from the old one.
  properties:
    - property: equipmentTag
      writeMode: add_new_only # Fills an empty target, and keeps anyone else's value.
      refreshOwnValues: true
    - property: problem
      writeMode: overwrite # Replaces whatever is there.
      refreshOwnValues: true
    - property: partsReplaced
      writeMode: append # Adds new items to the list.
      refreshOwnValues: true
    - property: downtimeHours
      writeMode: add_new_only
      refreshOwnValues: true

processing:
  # CDF can show a write late, so the default is 120. The local project never does.
  lagSeconds: 0
  # A model on a busy laptop can need longer than the default 90.
  modelTimeoutSeconds: 300

prompt:
  # A small model gains much from an example or two, one of them with values left out.
  examples:
    - text: Water leak on heater H-950. Replaced the hose and the clamp. Stopped for 6 hours.
      values: { equipmentTag: H-950, problem: leak, partsReplaced: [hose, clamp], downtimeHours: 6 }
    - text: Drain D-070 is blocked. Cleared it.
      values: { equipmentTag: D-070, problem: blockage }
