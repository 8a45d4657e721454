"""What is kept on disk: recipes, the log and overlay pictures."""
