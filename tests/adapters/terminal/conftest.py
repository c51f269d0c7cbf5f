from tests.bot.conftest import each_database, sources

__all__ = ["each_database", "sources"]
