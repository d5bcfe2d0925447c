# MaintIE's short work orders, with descriptions and synthetic examples.
llm:
  provider: local
processing:
  modelTimeoutSeconds: 3600 # a CPU reads a prompt slowly
extraction:
  textProperty: description
  properties:
    - property: physicalObjects
      type: text[]
      description: Each machine, part or substance named, copied from the text without its position or fault.
    - property: activityType
      description: The work that the text asks for. "Change out" is Replace. Null if it only reports a fault.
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
prompt:
  examples:
    - text: change out worn left hand conveyor drive belt
      values: { physicalObjects: [conveyor, drive belt], activityType: Replace }
    - text: <id> sump pump unserviceable
      values: { physicalObjects: [sump pump], activityType: null }
    - text: repair water leak on chiller
      values: { physicalObjects: [water, chiller], activityType: Repair }
    - text: gearbox breather blocked
      values: { physicalObjects: [gearbox, breather], activityType: null }
