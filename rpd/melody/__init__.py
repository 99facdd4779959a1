"""What the searches share: passages of melody, and how they compare."""
