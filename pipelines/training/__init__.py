"""Training procedures, and the configs that describe them."""
