"""Findings, and their presentation in a terminal, a page or a chart."""
