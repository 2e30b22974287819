"""The reading of data: a file, a URL or a built-in name becomes documents of tokens."""
