# The defaults of a module that 0.2.0 or earlier staged, or that took the Python module's place. Its config files may
# leave these variables out, and an upgrade must not change what its pipelines read, write or spend.
plain:
  viewSpace: cdf_cdm
  viewExternalId: CogniteAsset
  processingSpaces: []
  maxModelCallsPerMonth: ""
  workflowClientId: ${IDP_CLIENT_ID}
  workflowClientSecret: ${IDP_CLIENT_SECRET}
  extractorReadScope: '{"all": {}}'
  extractorWriteScope: '{"all": {}}'
example:
  processingSpaces: []
  maxModelCallsPerMonth: ""
  extractorReadScope: '{"spaceIdScope": {"spaceIds": ["ai_extractor_example"]}}'
  extractorWriteScope: '{"spaceIdScope": {"spaceIds": ["ai_extractor_example"]}}'
