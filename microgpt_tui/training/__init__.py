"""One run: its steps forwards and back, and its history."""
