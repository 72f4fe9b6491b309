"""Ways to turn rankings into a consensus."""
