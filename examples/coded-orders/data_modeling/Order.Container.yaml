space: coded_orders
externalId: Order
usedFor: node
properties:
  plant: { type: { type: text } }
  cost: { type: { type: float64 } }
  description: { type: { type: text } }
  failureMode: { type: { type: text } }
