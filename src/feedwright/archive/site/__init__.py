"""Archive a whole site: find its stories, tell them from its other pages, and keep each once."""
