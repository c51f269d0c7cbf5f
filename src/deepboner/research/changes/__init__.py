"""What alters a finished report: colleagues' steering, added records, and news from the sources."""
