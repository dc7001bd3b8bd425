{% set moments = wardhouse.moments_of([
    "readmission_48h", "readmission_72h", "readmission_any",
    "readmission_iread", "readmission_late",
]) %}

{{ wardhouse.discharge_features(moments, concepts=["routine", "iread"]) }}
