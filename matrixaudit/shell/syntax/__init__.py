"""Shell text to statements and words."""
