space: coded_orders
