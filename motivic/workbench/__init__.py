"""The local server behind ``motivic edit``, and the editing layer of its page."""
