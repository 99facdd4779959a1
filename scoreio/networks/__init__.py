"""What all the networks share, without torch: the weights format, and the small scorer."""
