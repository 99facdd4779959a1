"""The learned method: its networks and kernels run in turn, and their training."""
