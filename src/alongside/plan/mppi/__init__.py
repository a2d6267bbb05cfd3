"""The optimizer: it samples controls, rolls them out in a kernel, and updates the plan by their costs."""
