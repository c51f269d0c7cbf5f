"""What an operator needs: logs, checks, figures, backups and deletion."""
