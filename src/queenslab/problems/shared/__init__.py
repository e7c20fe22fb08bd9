"""What several problems use: square boards and their symmetries."""
