"""A talk that runs from a clicker."""
