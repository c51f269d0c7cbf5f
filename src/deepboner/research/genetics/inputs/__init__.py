"""What people bring: HPO ids, term lists and phenopackets."""
