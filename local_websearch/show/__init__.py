"""From a result to labelled, capped text and saved files."""
