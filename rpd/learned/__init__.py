"""The kernels of the learned method: passages, their likeness, and the choice of motifs."""
