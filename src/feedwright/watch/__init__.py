"""Saved sources and their polls: what is new, when to look again, and what deserves an alert."""
