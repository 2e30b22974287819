"""Turn a model's source into a tape, and tell its mistakes by their lines."""
