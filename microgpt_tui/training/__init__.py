"""A run: its settings, its steps forwards and back, and its saved form."""
