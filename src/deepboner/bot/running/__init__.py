"""The machinery: taking messages in, advancing sessions and delivering replies."""
