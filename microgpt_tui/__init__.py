"""Watch a small GPT learn, in your terminal."""
