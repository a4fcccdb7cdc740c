"""Evidence for a question, and a model's answer from it."""
