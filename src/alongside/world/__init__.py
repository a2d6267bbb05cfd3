"""The core types `Scene`, `Workspace` and `Robot`, with resampling, transforms and storing a scene."""
