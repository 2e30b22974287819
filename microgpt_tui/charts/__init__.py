"""Numbers in, styled cells out. No Textual here."""
