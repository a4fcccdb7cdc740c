"""The second pass: the cleaned tree is cut into blocks."""
