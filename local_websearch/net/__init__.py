"""The guard, and the two ways out: guarded downloads and trusted endpoints."""
