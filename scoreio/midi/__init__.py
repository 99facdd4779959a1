"""Standard MIDI files, through miditoolkit."""
