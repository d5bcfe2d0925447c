space: sample
externalId: WorkOrder
usedFor: node
properties:
  description:
    type: { type: text }
  equipmentTag:
    type: { type: text }
  problem:
    type:
      type: enum
      values:
        leak: { description: "Oil, water, steam or gas escapes" }
        vibration: { description: "It shakes or rattles" }
        overheating: { description: "It runs too hot" }
        blockage: { description: "It is clogged or blocked" }
        corrosion: { description: "It is rusty or corroded" }
  partsReplaced:
    type: { type: text, list: true }
  downtimeHours:
    type: { type: float64 }
