# MaintIE's short work orders, with names, types and the list of classes only.
llm:
  provider: local
processing:
  modelTimeoutSeconds: 3600 # a CPU reads a prompt slowly
extraction:
  textProperty: description
  properties:
    - property: physicalObjects
      type: text[]
    - property: activityType
      allowedValues:
        [
          Adjust,
          Admin,
          Assemble,
          Calibrate,
          Diagnose,
          Inspect,
          Isolate,
          Measure,
          Modify,
          Move,
          Operate,
          Perform,
          Repair,
          Replace,
          Service,
        ]
