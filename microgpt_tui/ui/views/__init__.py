"""A view lays out panes, and has keys of its own."""
