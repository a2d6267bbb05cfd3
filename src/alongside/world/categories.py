"""The values of an agent's `kind` and `response`."""

KINDS = ("person", "robot", "other")
RESPONSES = ("avoidance", "neutral", "attraction")  # of a person to a robot
