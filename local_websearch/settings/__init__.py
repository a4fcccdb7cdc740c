"""Settings and keys: what they are, where they come from, and who may set which."""
