-- The file's block count, and how many blocks are free. A metadata block has 64 sub-blocks.
select
    sizes.total_blocks,
    sizes.free_blocks + (
        select sum(len(metadata.free_list)) / 64 from pragma_metadata_info() as metadata
    ) as free_blocks
from pragma_database_size() as sizes
where sizes.database_name = current_database()
