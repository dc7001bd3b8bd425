- name: sofa_parts
  model: sofa_course
  given: &scored
    values: concept,minute,value,known_minute,revised_minute
    stays: los_minutes,age,admitted_from,died_in_unit
    stay_hours: hour
    measurements: concept,minute,value
    scores: ""
    score_bands: ""
    score_gaps: score,part,doubtful_points
  stay: 9000,40
  expect: hour,sofa,sofa_respiratory,sofa_cardiovascular,sofa_renal
  cases:
    nothing measured is unknown: {stay_hours: 0, expect: 0}
    ventilated at 200:
      values: pf_ratio,0,200; pf_ratio_ventilated,0,200
      stay_hours: 0
      expect: 0,2,2
    dopamine at 5:
      values: on_dopamine_or_dobutamine,0,1; dopamine_dose,0,5; map,0,60
      stay_hours: 0
      expect: 0,2,,2
    norepinephrine at 0.1:
      values: on_norepinephrine_or_epinephrine,0,1; norepinephrine_dose,0,0.1
      stay_hours: 0
      expect: 0,3,,3
    an organ counts once and organs add up:
      values: creatinine,0,2; urine_per_day,0,400; map,0,60; platelets,0,90
      stay_hours: 0
      expect: 0,6,,1,3
    the worst of 24 hours up to the end of the hour:
      values: creatinine,60,5; creatinine,120,1
      stay_hours: 0; 1; 24; 25; 26
      expect: 0; 1,4,,,4; 24,4,,,4; 25,0,,,0; 26
    a result counts from the draw, as finally revised:
      values: creatinine,0,5,30,200; creatinine,0,1.2,200
      stay_hours: 0
      expect: 0,1,,,1
    the course starts with the first result before admission:
      measurements: creatinine,-61,2
      values: creatinine,-61,2
      stay_hours: 0
      expect: -2,2,,,2; -1,2,,,2; 0,2,,,2

- name: kdigo_parts
  model: kdigo
  given: *scored
  stay: 9000,40
  expect: hour,stage
  cases:
    nothing measured is unknown: {stay_hours: 0, expect: 0}
    the highest criterion:
      values: creatinine_ratio,0,1.5; urine_rate_12h,0,0.4
      stay_hours: 0
      expect: 0,2
    recovery lowers the stage:
      values: urine_rate_6h,0,0.4; urine_rate_6h,60,0.6
      stay_hours: 0; 1
      expect: 0,1; 1,0

- name: severity_parts
  model: severity
  given: *scored
  stay: 9000,40
  expect: sirs,qsofa,news,mews,sptts,apache_ii
  cases:
    two signs of one SIRS criterion count once:
      values: respiratory_rate,0,22; paco2,0,30; wbc,0,13; bands,0,11
      stay_hours: 0
      expect: 2,1,2,2,0,0
    two triggers are one call:
      values: heart_rate,0,140; sbp,0,80
      stay_hours: 0
      expect: 1,1,6,5,1,3
    the last value, but for APACHE II the worst in either direction:
      values: heart_rate,0,50; heart_rate,10,120; heart_rate,20,80
      stay_hours: 0
      expect: 0,,0,0,0,3

- name: swift_parts
  model: swift
  given: *scored
  expect: swift
  cases:
    the last values before discharge:
      stays: 3000,60,ward
      values: gcs_unsedated,0,3; gcs_unsedated,2900,14; gcs_unsedated,3000,3; pf_ratio,0,90; pf_ratio,60,200; paco2,60,50
      expect: 25
    no score for the dead: {stays: "3000,60,ward,true"}
