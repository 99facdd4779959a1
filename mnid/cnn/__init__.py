"""The convolutional note filters, which read a piano roll."""
