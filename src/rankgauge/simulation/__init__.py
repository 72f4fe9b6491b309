"""Synthetic rankings with a known true order."""
