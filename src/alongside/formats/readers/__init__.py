"""One reader per format. `formats.registry` lists them."""
