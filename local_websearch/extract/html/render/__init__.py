"""The last pass: the chosen blocks become Markdown."""
