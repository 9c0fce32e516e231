-- One row: the method and the distance of every series' default clustering.
select
    'k-medoids' as method,
    'overlap' as distance
