# FMC-MWO2KG's fault phrases, with the meanings of classes and synthetic examples.
llm:
  provider: local
processing:
  modelTimeoutSeconds: 3600 # a CPU reads a prompt slowly
extraction:
  textProperty: description
  properties:
    - property: failureMode
      description: The class that fits the fault best. Every text has one.
      allowedValues:
        Minor in-service problems: loose, missing, dirty, needs attention
        Breakdown: failed, unserviceable, seized, burst
        Structural deficiency: cracked, worn, corroded, bent
        Plugged / choked: blocked, bogged, jammed
        Electrical: earth fault, short circuit, no power, fuse
        Leaking:
        Failure to start on demand:
        Abnormal instrument reading: false reading or alarm
        Overheating: hot
        Fail to function: does not work
        Low output:
        Vibration:
        Spurious stop: trips
        Contamination:
        Erratic output:
        Noise:
        Failure to stop on demand:
        High output:
        Failure to rotate:
        Fail to open:
        Fail to close:
        Other:
prompt:
  examples:
    - { text: has split along seam, values: { failureMode: Structural deficiency } }
    - { text: wants tidying, values: { failureMode: Minor in-service problems } }
    - { text: packed solid, values: { failureMode: Plugged / choked } }
    - { text: totally wrecked, values: { failureMode: Breakdown } }
    - { text: lost a phase, values: { failureMode: Electrical } }
