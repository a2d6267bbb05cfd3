"""The database: links, labels with their history, and instructions."""
