"""Stage 2, what repeats: pattern discovery and its metrics."""
