"""Stage 1, which notes matter: note filters and their training."""
