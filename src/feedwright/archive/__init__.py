"""Fill the archive, search it and export it."""
