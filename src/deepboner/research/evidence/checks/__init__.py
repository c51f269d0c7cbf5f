"""The parts of verification: what a sentence names, counts and claims, in each language that code can check."""
