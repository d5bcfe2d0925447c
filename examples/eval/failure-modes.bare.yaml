# FMC-MWO2KG's fault phrases, with the list of classes only.
llm:
  provider: local
processing:
  modelTimeoutSeconds: 3600 # a CPU reads a prompt slowly
extraction:
  textProperty: description
  properties:
    - property: failureMode
      allowedValues:
        - Abnormal instrument reading
        - Breakdown
        - Contamination
        - Electrical
        - Erratic output
        - Fail to close
        - Fail to function
        - Fail to open
        - Failure to rotate
        - Failure to start on demand
        - Failure to stop on demand
        - High output
        - Leaking
        - Low output
        - Minor in-service problems
        - Noise
        - Other
        - Overheating
        - Plugged / choked
        - Spurious stop
        - Structural deficiency
        - Vibration
