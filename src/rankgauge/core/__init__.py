"""Rankings on flat arrays, their mergeable summaries, and the seams that every layer shares."""
