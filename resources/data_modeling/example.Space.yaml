space: ai_extractor_example
name: AI Property Extractor example
description: Synthetic work orders to try the extractor on.
