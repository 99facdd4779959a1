"""The note table, the pattern set, and one module for each file format."""
