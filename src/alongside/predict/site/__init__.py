"""The site memory: what `stride` learns of a place by watching. See docs/site-memory.md."""
