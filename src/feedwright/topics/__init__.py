"""Saved queries across sources: their alerts, their feeds and the briefing."""
