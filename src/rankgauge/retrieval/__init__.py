"""Searching documents, analysing links, fusing runs and evaluating them."""
