"""The motifs that several scores share, as users see them: objects, a table and files."""
