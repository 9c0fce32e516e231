"""Entry point for tables of product names and sectors."""

from collections.abc import Mapping, Sequence

from balassa.config.read_options import ProductReadOptions
from balassa.core.errors import RefusedError
from balassa.core.formatting import quote_text
from balassa.ingest import limits
from balassa.ingest.cell_table import ReadLog
from balassa.ingest.inference import column_roles
from balassa.ingest.inference.column_roles import ROLE_KEYS, ColumnRoles, get_named_column
from balassa.ingest.inference.table_selection import select_tables
from balassa.ingest.publishers import Publisher
from balassa.ingest.sources.containers import Source
from balassa.ingest.sources.source_table import SourceTable
from balassa.ingest.suggestions import run_reader
from balassa.ingest.text.vocabulary import load_vocabulary
from balassa.ingest.tidy import ProductRows
from balassa.reference import classifications
from balassa.reference.classifications import HS, SITC
from balassa.reference.entities import Product
from balassa.reference.nomenclature import are_hs_codes

_KEYS = {role: keys.split() for role, keys in load_vocabulary("headers")["product_tables"].items()}
_DATA_KEYS = {*ROLE_KEYS["location"], *ROLE_KEYS["year"], *ROLE_KEYS["value"]}


def read_products(sources: Sequence[object], options: ProductReadOptions) -> ProductRows:
    """Read paths, URLs or data frames, and return their product names and sectors."""
    return run_reader(_read_sources, sources, options)


def _read_sources(sources: Sequence[Source], options: ProductReadOptions) -> ProductRows:
    def assign_roles(table: SourceTable, *_: object) -> tuple[SourceTable, ColumnRoles]:
        ignored = [get_named_column(table, header) for header in options.ignore]
        roles = column_roles.assign_roles(table, _KEYS, options.columns, ignored)
        if "product" not in roles or not {"name", "sector"} & {*roles}:
            missing = "name" if "product" in roles else "product"
            raise column_roles.create_roles_error(table, [missing])
        return table, roles

    selection = select_tables(sources, options.table, [Publisher()], assign_roles)
    log, products = ReadLog(), dict[str, Product]()
    for table, roles in selection.specs:
        _add_products(products, table, roles, log, options.where)
    if not products:
        message = f"{sources[0].name} names no product. Give it a row for each code."
        raise RefusedError(message, code="no_product_names")
    return ProductRows(selection.create_report(log), [products[code] for code in sorted(products)])


def is_product_table(table: SourceTable) -> bool:
    codes, names = ({*table.keys} & {*_KEYS[role]} for role in ("product", "name"))
    has_data = any(key in _DATA_KEYS or key[-4:].isdecimal() for key in {*table.keys} - codes)
    return bool(codes and names) and len(codes | names) > 1 and not has_data


def read_companions(tables: Sequence[SourceTable]) -> dict[str, Product]:
    """Return the products in the code tables that come with trade data. The first table's stand."""
    known: dict[str, Product] = {}
    for table in filter(is_product_table, tables):
        products: dict[str, Product] = {}
        _add_products(products, table, column_roles.assign_roles(table, _KEYS, {}), ReadLog())
        known = products | known
    return known


def _add_products(
    products: dict[str, Product],
    table: SourceTable,
    roles: ColumnRoles,
    log: ReadLog,
    where: Sequence[tuple[str, str]] = (),
) -> None:
    roles = roles | {f"where {name}": get_named_column(table, name) for name, _ in where}
    parsed = table.read_columns(list(roles.values()))
    limits.validate_count(table.name, parsed.row_count, limits.LABELS_PER_COLUMN, "rows")
    columns = [column.list_rows() for column in parsed.labels]
    rows = [dict(zip(roles, cells, strict=True)) for cells in zip(*columns, strict=True)]
    has_parents = {"id", "parent"} <= roles.keys()
    by_id = {row["id"].removesuffix(".0"): row for row in rows} if has_parents else {}
    roots = [_find_root(row, by_id) for row in rows]
    # The top of a hierarchy is its sectors, whose codes 0 to 9 are not chapters 00 to 09.
    sectors = {id(root) for row, root in zip(rows, roots, strict=True) if root is not row}
    labels = {row["product"] for row in rows if id(row) not in sectors}
    codes = _normalize_codes(table, table.headers[roles["product"]], labels)
    overlong = set(parsed.overlong_rows.tolist())
    for index, (row, root) in enumerate(zip(rows, roots, strict=True)):
        if not any(row.values()):
            continue
        log.rows_read += 1
        if any((name, row[f"where {name}"]) not in where for name, _ in where):
            log.excluded_row_counts["not chosen by --where"] += 1
        elif not row["product"] or not (row.get("name") or row.get("sector")):
            log.excluded_row_counts["no code or no name"] += 1
        elif index in overlong:
            raise table.create_overlong_error(index)
        elif id(row) in sectors:
            log.excluded_row_counts["sector"] += 1
        else:
            sector = row.get("sector") or (None if root is row else root.get("name"))
            product = Product(code := codes[row["product"]], row.get("name") or None, sector)
            if (earlier := products.setdefault(code, product)) != product:
                raise RefusedError(
                    f"{table.locate_row(index)}: the code {quote_text(code)} was given before, as "
                    f"{quote_text(earlier.name or '')}, with another name or sector. Keep one row.",
                    code="conflicting_product_names",
                )
            log.excluded_row_counts["exact duplicate"] += earlier is not product


def _normalize_codes(table: SourceTable, header: str, labels: set[str]) -> dict[str, str]:
    bare = classifications.strip_float_suffixes(labels)
    codes = set(bare.values()) - {""}
    system = classifications.detect_classification(f"{header} {table.file.stem}").system
    if system not in (HS, SITC) and (system or not are_hs_codes(codes)):
        return dict(bare)
    standard = classifications.normalize_codes(codes, system or HS, table.name)
    return {label: standard.get(code, code) for label, code in bare.items()}


def _find_root(row: dict[str, str], by_id: Mapping[str, dict[str, str]]) -> dict[str, str]:
    for _ in range(10):  # Bounded, in case the parents form a cycle.
        if not by_id or not row["parent"]:
            break
        row = by_id.get(row["parent"].removesuffix(".0"), row)
    return row
