"""How well the data covers the items, and how far the rankers agree."""
