space: sample
name: Synthetic work orders
