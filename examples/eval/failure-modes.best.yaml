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
    - { text: weeping at joint, values: { failureMode: Leaking } }
    - { text: came undone, values: { failureMode: Minor in-service problems } }
    - { text: eaten away by rust, values: { failureMode: Structural deficiency } }
    - { text: refuses to run up, values: { failureMode: Failure to start on demand } }
    - { text: shows wrong value, values: { failureMode: Abnormal instrument reading } }
    - { text: too warm to touch, values: { failureMode: Overheating } }
    - { text: fouled up, values: { failureMode: Plugged / choked } }
    - { text: is dead, values: { failureMode: Breakdown } }
    - { text: has gone astray, values: { failureMode: Minor in-service problems } }
    - { text: cuts out at random, values: { failureMode: Spurious stop } }
    - { text: does nothing when used, values: { failureMode: Fail to function } }
    - { text: shorted to ground, values: { failureMode: Electrical } }
    - { text: gives a shrill whine, values: { failureMode: Noise } }
    - { text: weak delivery, values: { failureMode: Low output } }
    - { text: buckled and thin, values: { failureMode: Structural deficiency } }
    - { text: full of grit, values: { failureMode: Contamination } }
    - { text: juddering, values: { failureMode: Vibration } }
    - { text: came to pieces, values: { failureMode: Breakdown } }
    - { text: needs a tweak, values: { failureMode: Minor in-service problems } }
