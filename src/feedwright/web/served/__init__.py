"""Feeds for readers, built from what the store holds."""
