"""The reader of a user's own table: the meaning of its columns, its agents, and poses in 3D."""
