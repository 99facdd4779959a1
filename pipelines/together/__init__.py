"""Discovery in several scores at once."""
