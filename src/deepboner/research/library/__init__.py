"""Reading the lab's own literature from files, and searching text by meaning."""
