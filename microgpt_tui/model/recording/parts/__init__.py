"""Find a model's logits, heads, MLPs and embedding in its graph, and label those that the model did not."""
