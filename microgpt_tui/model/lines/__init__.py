"""Which line of a model makes which nodes. It is worked out only when a view asks."""
