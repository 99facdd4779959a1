"""Scores given as tables of notes."""
