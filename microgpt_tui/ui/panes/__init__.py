"""Each pane asks its questions about a snapshot, and draws the answers at a size."""
