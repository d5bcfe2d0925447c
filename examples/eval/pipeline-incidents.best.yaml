# PHMSA's incident narratives, with descriptions, the meaning of each class and synthetic examples.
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
prompt:
  examples:
    - text: ON 4/9/2011 A RELIEF VALVE AT THE METER STATION LIFTED BECAUSE A REGULATOR STUCK. CREWS SHUT IT IN AND REBUILT THE REGULATOR.
      values: { incidentDate: "2011-04-09", cause: EQUIPMENT FAILURE }
    - text: BUBBLES WERE SEEN OVER THE 14-INCH LINE. DIVERS CLAMPED A PINHOLE, AND THE LAB FOUND PITTING INSIDE THE PIPE.
      values: { pipeDiameterInches: 14, cause: CORROSION FAILURE }
    - text: ON JUNE 2, 2015 A FARMER LAYING DRAINS HIT THE 18" PIPELINE WITH A BACKHOE. THE DAMAGED JOINT WAS REPLACED ON JUNE 5, 2015.
      values: { incidentDate: "2015-06-02", pipeDiameterInches: 18, cause: EXCAVATION DAMAGE }
    - text: A SURVEY FOUND GAS AT A GIRTH WELD ON THE 22-INCH MAIN. THE CRACK GREW FROM A FLAW LEFT WHEN THE LINE WAS BUILT.
      values: { pipeDiameterInches: 22, cause: MATERIAL FAILURE OF PIPE OR WELD }
    - text: ON 11/23/2018 A FAULTY SENSOR TRIPPED THE EMERGENCY SHUTDOWN, AND THE COMPRESSOR STATION BLEW DOWN.
      values: { incidentDate: "2018-11-23", cause: EQUIPMENT FAILURE }
