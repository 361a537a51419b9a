"""Reading a listing: from a parsed page to its stories."""
