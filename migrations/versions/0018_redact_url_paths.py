"""Redacts the path and the query of each stored URL, since either can hold a credential."""

from alembic import op
from sqlalchemy import text

from balassa.io.urls import redact_url

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    connection = op.get_bind()
    sources = connection.execute(text("select distinct source from _store.load_files")).scalars()
    for source in sources.all():
        connection.execute(
            text("update _store.load_files set source = :redacted where source = :source"),
            {"redacted": redact_url(source), "source": source},
        )
