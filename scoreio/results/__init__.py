"""Patterns in files: results and annotations."""
