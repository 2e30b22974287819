"""The layer between Textual and a real terminal, which may be slow, stalled or gone."""
