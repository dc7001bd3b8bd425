models:
  - name: sites
    data_tests:
      - wardhouse.has_key:
          arguments: {columns: [site]}
    description: One row per site in sites.yml.
    columns:
      - name: site
        description: The site's name in sites.yml.
      - name: format
        description: The layout of its files.
      - name: release
        description: The database's release, if its folder's name tells.
      - name: database
        description: The namespace of its patient ids, which decides their folds.
      - name: population
        description: Sites with the same population may share patients. `unknown` may with any.
      - name: disjoint_from
        description: Sites that the user states share no patient with this one.
      - name: wider_tables
        description: Tables that the user states to hold mostly other patients or times.
      - name: sepsis_definition
        description: The definition fixed in sites.yml. Null leaves it to the share of cultured stays.
      - name: follow_up_days
        description: As stated in sites.yml. core.stays has what holds for each stay.
      - name: follow_up_until
        description: The last day for which deaths are complete, as stated in sites.yml.
      - name: is_synthetic
        description: The files were made by wardhouse synth.
      - name: result_times
        description: >-
          Whether the time at which a laboratory result came back is recorded or assumed.
      - name: lab_delay_minutes
        description: The delay assumed for a result with no recorded time.
      - name: skipped_tables
        description: Raw tables left out. Their concepts are not reported.
      - name: empty_tables
        description: Raw tables with a header and no row. Their concepts are not reported either.
  - name: core_concepts
    data_tests:
      - wardhouse.has_key:
          arguments: {columns: [concept]}
    description: One row per concept.
    columns:
      - name: concept
        description: The name used in every table.
      - name: kind
        description: A measurement or a treatment.
      - name: scale
        description: >-
          How values combine in an hour. A level takes the median, an amount the sum, and a grade,
          flag or rate the maximum.
      - name: category
        description: The clinical group.
      - name: description
        description: What is measured or given.
      - name: unit
        description: The unit of every value.
      - name: min_value
        description: The lowest possible value. Lower ones are rejected.
      - name: max_value
        description: The highest possible value. Higher ones are rejected.
      - name: typical_low
        description: A site's median is expected above this.
      - name: typical_high
        description: A site's median is expected below this.
      - name: loinc
        description: The LOINC code.
      - name: ricu_name
        description: The same concept in the R package ricu.
  - name: stays
    data_tests: &one_per_stay
      - wardhouse.has_key:
          arguments: {columns: [site, stay_id]}
    description: >-
      One row per stay. Minutes count from its start. The columns from los_minutes on are known
      only later and are never features.
    config: {materialized: per_site}
    columns:
      - name: site
        description: The site's name in sites.yml.
      - name: stay_id
        description: The stay, unique within a site.
      - name: source_stay_id
        description: The stay's id in the raw files.
      - name: patient_id
        description: The patient, within the site's database.
      - name: admission_id
        description: The hospital admission.
      - name: episode_id
        description: The first stay in a chain of transfers at most an hour apart.
      - name: stay_number
        description: The stay's place in its hospital admission, from 1.
      - name: patient_stay_number
        description: >-
          The stay's place among the patient's stays of this setting in the site's files, across
          admissions, from 1. Null where the source cannot order them, as in eICU and HiRID.
      - name: minutes_after_first_stay
        description: From the start of the admission's first stay to the start of this one.
      - name: hospital_id
        description: The hospital, in its commonest spelling, or the site's name if it is one hospital.
      - name: region
        description: The hospital's region.
      - name: record_system
        description: The charting system, where a site has several.
      - name: setting
        description: icu for intensive care, ed for an emergency visit.
      - name: unit_type
        description: medical, surgical, mixed, cardiac, neurological, neonatal or other.
      - name: is_step_down
        description: A step-down or intermediate care stay.
      - name: age
        description: Years at hospital admission. 90 stands for 90 and over. Null if impossible.
      - name: age_is_top_coded
        description: The patient is 90 or older.
      - name: sex
        description: female or male.
      - name: ethnicity
        description: white, black, hispanic, asian or other, as recorded.
      - name: language
        description: english or other.
      - name: admission_type
        description: elective, emergency or newborn.
      - name: admission_year
        description: >-
          The calendar year. In MIMIC-IV it is an estimate, good to a year either way.
      - name: admission_month
        description: From 1 to 12. Null where the dates are shifted or absent.
      - name: arrival_mode
        description: How an emergency patient came, as ambulance, walk_in or other.
      - name: admitted_from
        description: emergency, theatre, ward, step_down, icu, other_hospital or other.
      - name: earlier_visits
        description: The patient's emergency visits that ended before this one. Null in intensive care.
      - name: earlier_admissions
        description: Those of them that led to an admission.
      - name: attributes
        description: The site's own facts that are known at admission, by name.
      - name: hospital_admission_minute
        description: When the hospital admission began, usually negative.
      - name: los_minutes
        description: The length of the stay. Null if its end is unknown.
      - name: observed_minutes
        description: How long the stay surely lasted. It is los_minutes wherever that is known.
      - name: hospital_discharge_minute
        description: When the hospital admission ended.
      - name: death_minute
        description: When the patient died, if in hospital.
      - name: died_in_unit
        description: Died during this stay. Null if unknown.
      - name: died_in_hospital
        description: Died during this hospital admission. Null if unknown.
      - name: any_death_minute
        description: >-
          When the patient died, in hospital or later. A date alone is its noon. Null means alive
          only for follow_up_days.
      - name: follow_up_days
        description: >-
          For at least this many days from the start of the stay, a death is known wherever it
          happened. Null if the site follows no one after discharge, or this patient's death has no
          believable time.
      - name: discharged_to
        description: Where the patient went from the unit.
      - name: outcomes
        description: The site's own outcomes, by name.
  - name: measurements
    data_tests:
      - wardhouse.has_key:
          arguments: {columns: [site, stay_id, concept, minute], is_unique: false}
    description: >-
      One row per value, from the look-back before a stay to its end; for code_status, to hospital
      discharge.
    config: {materialized: per_site_view}
    columns:
      - name: site
        description: The site's name in sites.yml.
      - name: stay_id
        description: The stay, unique within a site.
      - name: concept
        description: The concept's name in core.concepts.
      - name: minute
        description: When it was observed or sampled, from the start of the stay.
      - name: known_minute
        description: When it became known. For a laboratory value, when the result came back.
      - name: value
        description: In the concept's unit.
      - name: source_code
        description: The item id, name or column in the raw table.
      - name: source_table
        description: The raw table.
      - name: comparator
        description: < or > if the value is a detection limit.
      - name: revised_minute
        description: When a corrected result replaced this one. Null for the final value.
      - name: is_repaired
        description: >-
          The value could only be in another unit than its label's, and was converted from that.
  - name: treatments
    data_tests:
      - wardhouse.has_key:
          arguments: {columns: [site, stay_id, concept, start_minute], is_unique: false}
    description: One row per interval of a treatment. Intervals can overlap.
    config: {materialized: per_site}
    columns:
      - name: site
        description: The site's name in sites.yml.
      - name: stay_id
        description: The stay, unique within a site.
      - name: concept
        description: The concept's name in core.concepts.
      - name: start_minute
        description: When it began, from the start of the stay.
      - name: end_minute
        description: >-
          When it ended, at most the end of the stay. Equal to the start for a single record.
      - name: known_minute
        description: When it became known that it had begun.
      - name: value
        description: >-
          The rate or the whole amount in the concept's unit, or 1 for a flag. Null if it was
          given at an unknown dose.
      - name: source_code
        description: The item id, name or column in the raw table.
      - name: source_table
        description: The raw table.
      - name: is_order
        description: Prescribed, which does not show that it was given.
      - name: dosing_weight
        description: The weight in kg that a rate was divided by.
