"""The ways in which a table holds rankings: a module for each."""
