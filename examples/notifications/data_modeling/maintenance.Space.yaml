space: maintenance
name: Synthetic maintenance notifications
