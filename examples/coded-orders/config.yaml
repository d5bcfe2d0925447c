# orders.csv is synthetic and model-labelled. About a third of its rows have a failure mode, and the rest are learned.
llm:
  provider: none # no model, no key and no download
extraction:
  textProperty: description
  properties:
    - property: failureMode
      allowedValues: [Leakage, Vibration, Overheating, Blockage, Noise, Fails to start, Corrosion]
      learnFrom: true # train on the filled cells
      minAccuracy: 0.9 # hold less certain values for review
