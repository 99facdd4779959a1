"""Figures for print: the handout, the bracketed score, the paradigmatic chart and the roll."""
