space: coded_orders
externalId: Order
version: v1
properties:
  plant:
    container: { space: coded_orders, externalId: Order }
    containerPropertyIdentifier: plant
  cost:
    container: { space: coded_orders, externalId: Order }
    containerPropertyIdentifier: cost
  description:
    container: { space: coded_orders, externalId: Order }
    containerPropertyIdentifier: description
  failureMode:
    container: { space: coded_orders, externalId: Order }
    containerPropertyIdentifier: failureMode
