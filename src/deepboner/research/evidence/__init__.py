"""Records, what they say about drugs, and how much that weighs."""
