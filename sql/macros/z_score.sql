-- z_score(value, rows): value standardized over the named window rows. It is 0 where value is NULL
-- or constant.
select coalesce(
    case
        when stddev_samp($value) over $rows > 1e-9
            then ($value - avg($value) over $rows) / stddev_samp($value) over $rows
    end,
    0
)
