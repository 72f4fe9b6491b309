"""How good a run is, given judgments."""
