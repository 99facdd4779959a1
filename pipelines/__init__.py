"""What joins the stages: discovery, datasets, cross-validation, training runs, batches."""
