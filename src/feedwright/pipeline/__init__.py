"""From the definition of a feed to the feed: fetch, read, next pages, merge, text, filter, order, limit."""
