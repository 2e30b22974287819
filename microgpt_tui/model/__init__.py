"""The GPT as a learner reads it: `gpt.py`, its variants, and the optimisers."""
