llm:
  provider: openai # Takes OPENAI_API_KEY or OPENAI_BASE_URL, and OPENAI_MODEL, from the environment.

view: { space: maintenance, externalId: Notification, version: v1 }
targetView: { space: maintenance, externalId: Findings, version: v1 }

extraction:
  textProperty: [shortText, longText, workCentre]
  redact: [email, phone]
  provenanceProperty: provenance
  properties:
    - property: equipment
      writeMode: append
      refreshOwnValues: true
      lookup:
        view: { space: maintenance, externalId: Equipment, version: v1 }
        matchOn: [tag]
        offerChoices: false # Tags are copied from the text, however few this sample has.
    - property: failureMode
      refreshOwnValues: true
      lookup:
        view: { space: maintenance, externalId: FailureMode, version: v1 }
        matchOn: [name]

prompt:
  customInstructions: The texts are in English or Norwegian. A later line corrects an earlier one.
