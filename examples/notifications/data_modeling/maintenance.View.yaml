- space: maintenance
  externalId: Notification
  version: v1
  properties:
    shortText:
      container: { type: container, space: maintenance, externalId: Notification }
      containerPropertyIdentifier: shortText
    longText:
      container: { type: container, space: maintenance, externalId: Notification }
      containerPropertyIdentifier: longText
    workCentre:
      container: { type: container, space: maintenance, externalId: Notification }
      containerPropertyIdentifier: workCentre

- space: maintenance
  externalId: Findings
  version: v1
  properties:
    equipment:
      container: { type: container, space: maintenance, externalId: Findings }
      containerPropertyIdentifier: equipment
      description: The tags of the equipment that has the fault. Leave out a tag that the text says was wrong.
    failureMode:
      container: { type: container, space: maintenance, externalId: Findings }
      containerPropertyIdentifier: failureMode
      description: How the equipment fails. Null if the text says that there is no fault after all.
    provenance:
      container: { type: container, space: maintenance, externalId: Findings }
      containerPropertyIdentifier: provenance

- space: maintenance
  externalId: Equipment
  version: v1
  properties:
    tag:
      container: { type: container, space: maintenance, externalId: Equipment }
      containerPropertyIdentifier: tag
    description:
      container: { type: container, space: maintenance, externalId: Equipment }
      containerPropertyIdentifier: description

- space: maintenance
  externalId: FailureMode
  version: v1
  properties:
    name:
      container: { type: container, space: maintenance, externalId: FailureMode }
      containerPropertyIdentifier: name
    description:
      container: { type: container, space: maintenance, externalId: FailureMode }
      containerPropertyIdentifier: description
