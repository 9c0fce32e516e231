-- to_dense_list(indexes, entries): a list with each of entries at its index, counted from 1, and 0
-- elsewhere. indexes is in ascending order, and the list ends at the last one.
-- noqa: disable=RF02
select flatten([
    list_resize([]::double[], entry_index - coalesce($indexes[i - 1], 0) - 1, 0) || [$entries[i]]
    for entry_index, i in $indexes
])
