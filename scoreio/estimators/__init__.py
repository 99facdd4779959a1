"""Working out what a file leaves unsaid: exact times, bars and staves."""
