"""Clinical prose to HPO terms."""
