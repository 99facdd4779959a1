"""Finds the motifs in a score."""
