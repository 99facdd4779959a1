"""The matches of a query in many scores: as objects, a table, files and a page."""
