from tests.bot.conftest import each_database, fresh_logs, sources

__all__ = ["each_database", "fresh_logs", "sources"]
