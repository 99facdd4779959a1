"""Cross-validation, its saved runs, and their comparison with each other and with the papers."""
