# PHMSA's incident narratives, with names, types and the list of classes only.
llm:
  provider: local
processing:
  modelTimeoutSeconds: 3600 # a CPU reads a prompt slowly
extraction:
  textProperty: description
  properties:
    - property: incidentDate
      type: date
    - property: pipeDiameterInches
      type: number
    - property: cause
      allowedValues:
        - CORROSION FAILURE
        - EQUIPMENT FAILURE
        - EXCAVATION DAMAGE
        - INCORRECT OPERATION
        - MATERIAL FAILURE OF PIPE OR WELD
        - NATURAL FORCE DAMAGE
        - OTHER INCIDENT CAUSE
        - OTHER OUTSIDE FORCE DAMAGE
