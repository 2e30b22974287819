"""Charts, which turn numbers into styled cells. Nothing here imports Textual."""
