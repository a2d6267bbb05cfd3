"""From observations of people to the kernel's inputs: track filter, forecast, modes and reactions."""
