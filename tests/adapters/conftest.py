from tests.bot.conftest import sources

__all__ = ["sources"]
