"""The tools: one file each, behind one registry that feeds every front."""
