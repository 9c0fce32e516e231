"""Keys and passwords leave the addresses of earlier loads."""

from alembic import op
from balassa.addresses import without_keys
from sqlalchemy import text

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    connection = op.get_bind()
    sources = connection.execute(text("select distinct source from _store.load_files")).scalars()
    for source in sources.all():
        if (shown := without_keys(source)) != source:
            connection.execute(
                text("update _store.load_files set source = :shown where source = :source"),
                {"shown": shown, "source": source},
            )
