"""Reading tables, JSON, TOML and YAML within limits, checking settings, and writing results atomically."""
