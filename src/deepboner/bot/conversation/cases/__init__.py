"""A rare-disease case in a thread: from findings to genes and variants, and on to treatments."""
