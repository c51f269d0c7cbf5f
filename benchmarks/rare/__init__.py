"""The rare-disease benchmark: genes from terms, terms from text, and variants."""
