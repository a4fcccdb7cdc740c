"""From a Document to the part worth showing. No network."""
