"""Training of the learned method: its line networks and their scorers."""
