select
    site,
    stay_id,
    concept,
    minute,
    known_minute,
    value,
    source_code,
    source_table,
    comparator,
    revised_minute,
    is_repaired
from {{ wardhouse.in_same_file(ref("staged_events")) }}
where outcome = 'kept' and end_minute is null
