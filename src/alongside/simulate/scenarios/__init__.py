"""Scenarios as TOML files: the format, its reader, and the built-in ones."""

from alongside.simulate.scenarios.loading import load_scenario
from alongside.simulate.scenarios.reading import built_in_names, scenario_text

__all__ = ["built_in_names", "load_scenario", "scenario_text"]
