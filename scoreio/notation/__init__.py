"""MusicXML, kern and MEI: their notes, and their engraving by verovio.

Each reader turns its format into a `Sheet`, and `timeline` turns any Sheet into a Score. Times and
pitches come from the file itself, because verovio's import changes some without an error. The
notes keep the ids that verovio engraves them under.
"""
