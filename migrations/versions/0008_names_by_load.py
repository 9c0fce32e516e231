"""What files call a product is kept by load, apart from what its classification calls it."""

from alembic import op
from balassa.bundled import DATA
from balassa.warehouse.migrating import create_table
from sqlalchemy import Boolean, Integer, String

revision = "0008"
down_revision = "0007"

# Earlier releases gave HS codes of any revision their HS 2022 name and section. These are the
# beginnings of the MD5 sums of those 21 sections.
BORROWED_SECTORS = """
    5fad6ac0 057cd892 303b427d 373322bb b6f38fd0 e1fc0931 3afaa04b c0010889 35bb7261 cb68bffe
    f74b0f13 978c2345 d47feca3 c5ac6ac2 86a59915 a276cc99 c0dabe27 dc48ea58 c6a7e27b e9f40e7c
    3e008501"""

FILL = """
insert into _store.load_products by name
with given as (
    select product_id, dataset,
        case when product_name != 'Unclassified trade' and (
            classification not like 'HS%' or regexp_replace(product_name, '[^A-Za-z0-9]', '', 'g')
                is distinct from regexp_replace(name, '[^A-Za-z0-9]', '', 'g')
        ) then product_name end as product_name,
        case when classification not like 'HS%' or not contains(?, md5(products.sector)[:8])
            then products.sector end as sector
    from _store.products
    left join read_parquet(?) as hs on code = product and revision = 'HS22'
),
loaded as (
    select distinct load_id, product_id from _store.observations
    join (select observation_id, product_id from _store.cells union all
        select observation_id, product_id from _store.group_cells) using (observation_id)
),
-- Which file gave a name was not recorded. Where a table of names was loaded, it stands for all.
tables as (
    select name as dataset, max(load_id) as load_id from _store.loads
    where kind = 'products' group by name
)
select load_id, product_id, product_name, sector from given join tables using (dataset)
union all
select loaded.load_id, product_id,
    case when tables.load_id is null then product_name end,
    case when tables.load_id is null then sector end
from given join loaded using (product_id) left join tables using (dataset)
"""


def upgrade() -> None:
    create_table(
        "load_products", load_id=Integer, product_id=Integer, product_name=String, sector=String
    )
    create_table(
        "classifications",
        dataset=String,
        classification=String,
        system=String,
        revision=String,
        digits=Integer,
        is_revision_inferred=Boolean,
    )
    names = str(DATA / "classifications" / "hs_codes.parquet")
    op.get_bind().exec_driver_sql(FILL, (BORROWED_SECTORS, names))
