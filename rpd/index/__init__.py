"""Which of many scores are worth searching for a query, and how surprising a match is."""
