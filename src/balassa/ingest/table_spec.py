"""The immutable description of how one table is read."""

from collections.abc import Mapping
from dataclasses import dataclass

from balassa.config.read_options import ValueReadOptions
from balassa.ingest.publishers import Publisher
from balassa.ingest.sources.source_table import SourceTable
from balassa.ingest.text.tokenizer import Tokens
from balassa.ingest.text.vocabulary import normalize_header

# Any one of these identifies a row's location.
LOCATION_ROLES = ("location", "location_name", "location_number")
# Roles of columns that say what the values are.
DESCRIBING_ROLES = ("flow", "scale", "currency", "unit", "indicator")
# The role of a column that has no other is this prefix and its header's key.
OTHER_PREFIX = "other "
# The same for such a column that may mark levels or totals, and is checked after all exclusions.
LEVEL_PREFIX = "level "
# The role of `ValueColumn.heading`, and its name in --where.
HEADING = "column heading"


@dataclass(frozen=True)
class ValueColumn:
    """A column of values. Its header is split into a `period`, a matrix `label` and a `heading`.

    `names` also select it in --column. `divisor` is the key of a column that divides its values.
    """

    index: int
    heading: str = ""
    period: str = ""
    label: str = ""
    names: tuple[str, ...] = ()
    unit: str = ""
    divisor: str = ""
    is_default: bool = False


@dataclass(frozen=True, eq=False)
class TableSpec:
    """The role of each column of `table`.

    In a matrix, the value columns' labels have the role `matrix_role`. `constants` are the labels
    that the whole table shares. `unread_columns` are read only if a key repeats. `origins` says
    where each role came from: user, file or publisher.
    """

    table: SourceTable
    publisher: Publisher
    options: ValueReadOptions
    label_columns: Mapping[str, int]
    value_columns: tuple[ValueColumn, ...]
    matrix_role: str
    constants: Mapping[str, str]
    unread_columns: tuple[int, ...]
    title: str
    origins: Mapping[str, str]
    companions: tuple[SourceTable, ...] = ()

    @property
    def is_trade(self) -> bool:
        return "product" in self.publisher.columns

    @property
    def is_wide(self) -> bool:
        return bool(self.matrix_role or self.value_columns[0].period)

    @property
    def reads_titles(self) -> bool:
        """Whether the title, the notes, and the names of the sheet and the file count."""
        return "title" not in map(normalize_header, self.options.ignore)

    @property
    def filtered_roles(self) -> set[str]:
        return set(map(self.find_role, dict(self.options.where)))

    @property
    def summed_roles(self) -> set[str]:
        return set(map(self.find_role, self.options.sum))

    def get_header(self, role: str) -> str:
        """Return the name by which options refer to the column of `role`."""
        column = self.label_columns.get(role)
        return role if column is None else self.table.get_column_name(column)

    def list_other_columns(self) -> list[int]:
        """Return the columns that have no known role, whether they are read or not."""
        roles = self.label_columns.items()
        read = (column for role, column in roles if role.startswith(OTHER_PREFIX))
        return [*read, *self.unread_columns]

    def find_role(self, name: str) -> str:
        """Return the role of the column that an option calls `name`."""
        columns = self.table.find_columns(name)
        roles = (role for role, column in self.label_columns.items() if column in columns)
        return next(roles, name.lower())


@dataclass(frozen=True)
class ValueDescription:
    """What some cells are. `labels` holds the role and text of each column that describes them.

    `tokens` merges the `statements` of each origin. `months` is the part of each year covered.
    """

    labels: tuple[tuple[str, str], ...]
    title: str
    tokens: Tokens
    statements: tuple[tuple[str, Tokens], ...] = ()
    months: str = ""
