"""Runs on disk: checkpoints, autosaves, stored states and the feed that watchers read."""
