"""What a message means and what to say back, on every platform alike."""
