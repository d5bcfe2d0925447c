# config.yaml as an extraction pipeline's config, for the view in data_modeling/. "npm start" runs it.
llm:
  provider: none
view: { space: coded_orders, externalId: Order, version: v1 }
extraction:
  textProperty: description
  properties:
    - property: failureMode
      allowedValues: [Leakage, Vibration, Overheating, Blockage, Noise, Fails to start, Corrosion]
      learnFrom: true
      minAccuracy: 0.9
processing:
  lagSeconds: 0 # CDF can show a write late, so the default is 120. The local project never does.
