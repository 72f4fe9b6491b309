"""Experiments over a grid of simulated data."""
