"""One inverted index of raw term counts, and the models that rank its documents."""
