"""Trains the theme level."""
