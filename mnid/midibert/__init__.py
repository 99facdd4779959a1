"""MidiBERT (Chou et al., 2021): a BERT over compound-word tokens, fine-tuned to mark notes."""
