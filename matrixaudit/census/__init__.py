"""Suites found in the tree, joined with the commands that reach them."""
