"""A database of one's own on the PostgreSQL server that DEEPBONER_TEST_POSTGRES names."""

import os
import secrets
from contextlib import contextmanager

import psycopg
import sqlalchemy as sa


@contextmanager
def fresh_database(server=None):
    server = server or os.environ.get("DEEPBONER_TEST_POSTGRES")
    assert server, (
        "Set DEEPBONER_TEST_POSTGRES to a server's URL, such as postgresql://postgres@127.0.0.1/postgres."
    )
    name = f"deepboner_test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        try:
            yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
