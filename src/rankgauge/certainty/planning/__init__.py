"""Which items the next rankers should get."""
