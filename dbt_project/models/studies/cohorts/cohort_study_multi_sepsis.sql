{{ config(alias="study_multi_sepsis") }}

{{ wardhouse.multi_institution_onsets(
    ref("study_multi_sepsis_onsets"),
    condition="Sepsis",
    joins=wardhouse.sepsis_joins(),
    steps=wardhouse.sepsis_steps(),
    keep={"label_definition": "definitions.definition"},
) }}
