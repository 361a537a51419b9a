"""Bytes to items: one table of strategies, and the readers behind it. No network, database or clock."""
