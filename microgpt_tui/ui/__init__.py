"""The Textual app around the screen: the terminal, the keyboard and mouse, and the dialogs."""
