"""Training. Only `mnid.training.loop` imports Lightning."""
