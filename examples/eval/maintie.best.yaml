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
    - text: <id> check hoist brake for wear
      values: { physicalObjects: [hoist brake], activityType: Inspect }
    - text: <id> change rear winch rope
      values: { physicalObjects: [winch rope], activityType: Replace }
    - text: <id> mixer paddle cracked
      values: { physicalObjects: [mixer, paddle], activityType: null }
    - text: fault find slow lift table
      values: { physicalObjects: [lift table], activityType: Diagnose }
    - text: <id> clean and grease crane slew ring
      values: { physicalObjects: [crane, slew ring], activityType: Service }
    - text: replace leaking boiler feed valve
      values: { physicalObjects: [boiler, feed valve], activityType: Replace }
    - text: <id> steam leak at kettle lid
      values: { physicalObjects: [steam, kettle, lid], activityType: null }
