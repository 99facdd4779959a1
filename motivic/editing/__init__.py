"""Correcting an analysis: all that the workbench does, without its page."""
