"""What a message means, and what each kind of session does next."""
