-- One row per version of a clustering, k and location.
select
    clusterings.series,
    clusterings.year,
    clusterings.first_year,
    clusterings.method,
    clusterings.distance,
    cluster_labels.k,
    clustered_locations.location,
    clustered_locations.location_name,
    cluster_labels.cluster,
    cluster_labels.is_medoid,
    cluster_scores.is_best,
    clusterings.is_default,
    cluster_labels.silhouette,
    cluster_labels.medoid_distance,
    clustered_locations.mean_gdp,
    clustered_locations.aar,
    clusterings.version,
    clusterings.is_current,
    clusterings.version_id,
    clustered_locations.is_country,
    version_prices.is_nominal
from _store.clusterings
inner join _store.cluster_scores on clusterings.version_id = cluster_scores.version_id
inner join _store.cluster_labels
    on cluster_scores.version_id = cluster_labels.version_id and cluster_scores.k = cluster_labels.k
inner join _store.clustered_locations
    on
        cluster_labels.version_id = clustered_locations.version_id
        and cluster_labels.location_index = clustered_locations.location_index
left join _store.version_prices on clusterings.version_id = version_prices.version_id
