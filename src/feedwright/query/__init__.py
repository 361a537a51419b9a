"""Choosing items: by their words and by their dates."""
