"""The shared nouns: `Scene`, `Workspace` and `Robot`, and the stored form of a scene."""
