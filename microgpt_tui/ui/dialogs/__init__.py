"""Forms and the command palette. Their widgets would delay the first frame, so they are imported when opened."""
