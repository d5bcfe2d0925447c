# The language model is shown each property's name, type and description, so say here what you want.
space: sample
externalId: WorkOrder
version: v1
properties:
  description:
    container: &container { type: container, space: sample, externalId: WorkOrder }
    containerPropertyIdentifier: description
    description: What the technician wrote.
  equipmentTag:
    container: *container
    containerPropertyIdentifier: equipmentTag
    description: The tag of the equipment, which is a letter, a hyphen and three digits.
  problem:
    container: *container
    containerPropertyIdentifier: problem
    description: The kind of problem.
  partsReplaced:
    container: *container
    containerPropertyIdentifier: partsReplaced
    description: The parts that the text says were replaced. Empty if nothing was replaced.
  downtimeHours:
    container: *container
    containerPropertyIdentifier: downtimeHours
    description: The number of hours that the equipment was out of service, if the text gives it.
