- name: score_gaps
  model: score_gaps
  given:
    coverage: concept,is_reported,stays,stays_with_first_day_value,hospital_id
    score_requirements: score,part,needs
  expect: hospital_id,reason
  cases:
    reported:
      score_requirements: &liver sofa,liver,bilirubin
      coverage: bilirubin,true,500,1
    stray values of a table not in use:
      score_requirements: *liver
      coverage: bilirubin,false,500,3
      expect: only,not reported
    none in 29 stays: {score_requirements: *liver, coverage: "bilirubin,true,29,0"}
    none in 30 stays:
      score_requirements: *liver
      coverage: bilirubin,true,30,0,a; bilirubin,true,29,0,b; bilirubin,true,9,1,c
      expect: a,on no first day at the hospital
    none at two small hospitals:
      score_requirements: *liver
      coverage: bilirubin,true,15,0,a; bilirubin,true,15,0,b
      expect: a,on no first day at the site; b,on no first day at the site
    one alternative is enough:
      score_requirements: &coma sofa,neurological,gcs_total or gcs_eye and gcs_motor
      coverage: gcs_total,false,9,0; gcs_eye,true,9,9; gcs_motor,true,9,9
    half an alternative is not:
      score_requirements: *coma
      coverage: gcs_total,false,9,0; gcs_eye,false,9,0; gcs_motor,true,9,9
      expect: only,not reported

- name: sofa_where_reported
  model: sofa
  given:
    sofa_course: hour,sofa,sofa_cardiovascular,sofa_renal
    stays: hospital_id
    score_gaps: score,part,doubtful_points
    score_bands: ""
  stay: only
  expect: sofa,sofa_parts_known,cardiovascular,renal
  cases:
    a patient's missing tests add nothing: {sofa_course: "0,3,1,2", expect: "3,2,1,2"}
    a hospital's do not:
      sofa_course: 0,3,1,2
      score_gaps: sofa,neurological
      expect: ",2,1,2"
    another hospital's gap:
      sofa_course: 0,3,1,2
      stays: other
      score_gaps: sofa,neurological
      expect: 3,2,1,2
    another score's gap: {sofa_course: "0,3,1,2", score_gaps: "news,spo2", expect: "3,2,1,2"}
    unreported vasopressors are not none:
      sofa_course: 0,3,1,2
      score_gaps: &vasopressors sofa,cardiovascular,[1]
      expect: ",1,,2"
    a recorded vasopressor counts:
      sofa_course: 0,5,3,2
      score_gaps: *vasopressors
      expect: ",2,3,2"

- name: apache_ii_history
  model: severity
  given: &scored
    values: concept,minute,value
    stays: los_minutes,age,admitted_from
    stay_hours: hour
    scores: ""
    score_bands: ""
    score_gaps: score,part
  stay: 9000,80,ward
  expect: apache_ii,apache_ii_chronic_health,apache_ii_parts_known
  cases:
    age alone is no score: {stay_hours: 0, expect: ",,1"}
    nor are age and history: {stay_hours: 0, values: "severe_chronic_illness,0,1", expect: ",5,2"}
    no history: {stay_hours: 0, values: "gcs_unsedated,0,15", expect: "6,,2"}
    history holds for the whole stay:
      stay_hours: 100
      values: severe_chronic_illness,0,1; elective_surgery,0,1; gcs_unsedated,6000,15
      expect: 8,2,3
    a later note without the illness does not cure it:
      stay_hours: 0
      values: severe_chronic_illness,0,1; severe_chronic_illness,30,0; gcs_unsedated,0,15
      expect: 11,5,3
    elective surgery alone:
      stay_hours: 0
      values: severe_chronic_illness,0,0; elective_surgery,0,1; gcs_unsedated,0,15
      expect: 6,0,3

- name: swift_from_the_stay_alone
  model: swift
  given: *scored
  expect: swift,swift_source,swift_parts_known
  cases:
    is no score: {stays: "9000,80,ward", expect: ",8,2"}
