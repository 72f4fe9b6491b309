"""Large files, folders and globs, read piece by piece through the same steps as a small file."""
