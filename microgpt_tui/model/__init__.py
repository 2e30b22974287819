"""The GPT, and the compiled loops that train it and sample from it."""
