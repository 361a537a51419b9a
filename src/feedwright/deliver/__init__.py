"""Delivery: the outbox, its sender, and the channels."""
