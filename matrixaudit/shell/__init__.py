"""An abstract interpreter for `run:` text and what it calls. It never runs anything."""
