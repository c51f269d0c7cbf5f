"""Translation between a platform and the bot, and nothing else."""
