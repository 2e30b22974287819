"""Pictures, with their state and keys, that several views share."""
