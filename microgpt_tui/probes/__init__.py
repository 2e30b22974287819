"""Questions put to a snapshot. Each is a pure function, and none can change the run."""
