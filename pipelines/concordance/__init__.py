"""One ranked search over many scores, with the index that makes it fast."""
