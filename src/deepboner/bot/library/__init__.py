"""The lab's own literature, kept in the database."""
