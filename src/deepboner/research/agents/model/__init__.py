"""The roles as a language model plays them, under a hard budget and behind verification."""
