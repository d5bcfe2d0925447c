externalId: fn_ai_property_extractor
name: AI Property Extractor
description: Turns free text in a view into typed properties with a language model.
runtime: py311
functionPath: handler.py
dataSetExternalId: ds_ai_extractor
<<: {{ extractorFunctionSettings }}
