"""The parts of verification: what a sentence names, counts and claims."""
