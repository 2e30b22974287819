"""Is my code right? Experiments on a script or a model's file, and what they find."""
