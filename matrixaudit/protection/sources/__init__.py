"""One module for each place or format in which required contexts are listed."""
