"""The motifs that several scores share."""
