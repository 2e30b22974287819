"""From a file, URL or built-in name to documents of tokens."""
