# PHMSA's incident narratives, with descriptions and the meaning of each class.
llm:
  provider: local
processing:
  modelTimeoutSeconds: 3600 # a CPU reads a prompt slowly
extraction:
  textProperty: description
  dateOrder: MDY
  properties:
    - property: incidentDate
      type: date
      description: The day on which the release began or was found.
    - property: pipeDiameterInches
      type: number
      description: The diameter of the pipe that failed.
    - property: cause
      description: Why gas was released.
      allowedValues:
        EQUIPMENT FAILURE: a valve, regulator, seal or control malfunctioned
        CORROSION FAILURE: internal or external corrosion
        EXCAVATION DAMAGE: struck while digging or ploughing
        MATERIAL FAILURE OF PIPE OR WELD: a crack or defect in a pipe or weld
        NATURAL FORCE DAMAGE: lightning, flood, frost, landslide
        OTHER OUTSIDE FORCE DAMAGE: a vehicle, vessel or fire
        INCORRECT OPERATION: a worker's mistake
        OTHER INCIDENT CAUSE: unknown
