"""A result to a format. Each format is a sibling module, imported only when it is asked for."""
