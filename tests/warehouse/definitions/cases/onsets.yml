- name: aki
  model: aki
  given: {kdigo: "hour,stage,creatinine_stage,urine_stage"}
  expect: onset_minute,highest_stage
  cases:
    the first hour at any stage: {kdigo: "0; 1,0,0; 2,1,1; 3,3; 4,0,0", expect: "120,3"}
    none: {kdigo: "0,0,,0", expect: ",0"}
    never assessed: {kdigo: 0}
    dialysis alone: {kdigo: "0,3"}

- name: aki_by_criterion
  model: aki
  given: {kdigo: "hour,stage,creatinine_stage,urine_stage,dialysis_stage"}
  expect: creatinine_onset_minute,urine_onset_minute,dialysis_onset_minute
  cases:
    one after another: {kdigo: "0,0,0,0; 1,1,0,1; 2,1,1,0; 3,3,1,0,3", expect: "120,60,180"}

- name: aki_known
  model: aki_known
  given:
    values: concept,minute,value,known_minute
    stay_hours: hour
    stays: los_minutes
    measurements: concept,minute,value,known_minute
    scores: ""
    score_bands: ""
    score_gaps: ""
  stay: 180
  expect: creatinine_assessed_minute,creatinine_known_minute,urine_known_minute
  cases:
    a result takes time:
      {values: "creatinine_rise,0,0,60; creatinine_rise,70,0.3,120", stay_hours: &hours 0; 1; 2, expect: "119,179"}
    a lower result within the hour:
      values: creatinine_rise,7,0.3,86; creatinine_rise,70,0,112
      measurements: creatinine,7,1.3,86; creatinine,70,1,112
      stay_hours: *hours
      expect: 86,86
    urine: {values: "urine_rate_6h,59,0.4", stay_hours: *hours, expect: ",,59"}

- name: renal_failure
  model: renal_failure
  given:
    stays: stay_id,patient_id,admission_id
    staged_stays: stay_id,start_second,outcome
    diagnoses: icd_version,code,known_minute
    measurements: concept,minute,value,known_minute
    treatments: concept,start_minute,end_minute
  stay: 1,p,a
  expect: stay_id,is_end_stage,failure_known_minute
  cases:
    a first creatinine of 4: {measurements: "creatinine,-30,4,20", expect: "1,false,20"}
    just under: {measurements: "creatinine,-30,3.9,20"}
    a rise to 4: {measurements: "creatinine,0,1; creatinine,900,4"}
    dialysis days before: {treatments: "dialysis,-3000,-2800", expect: "1,false,-3000"}
    a history: {measurements: "chronic_dialysis,10,1,25", expect: "1,true,25"}
    no such history: {measurements: "chronic_dialysis,10,0"}
    this admission's code: {diagnoses: "10,N186,9000", expect: "1,true"}
    stage 4: {diagnoses: "9,5854,9000"}
    a road accident in ICD-10: {diagnoses: "10,V565XXA,9000"}
    an earlier admission:
      stays: 1,p,a; 2,p,b; 3,q,c
      staged_stays: 1,0,kept; 2,600000,kept; 3,600000,kept
      diagnoses: 9,5856,9000
      expect: 1,true; 2,true,-1000
    a later admission:
      {stays: "1,p,a; 2,p,b", staged_stays: "1,600000,kept; 2,0,kept", diagnoses: "9,5856,9000", expect: "1,true"}
    admissions in unknown order:
      {stays: "1,p,a; 2,p,b", staged_stays: "1,0,kept; 2,0,kept", diagnoses: "9,5856,9000", expect: "1,true"}

# One row of aki_definition serves all of a test's cases.
- name: aki_6h
  model: cohort_aki_6h
  given: &aki
    stays: los_minutes,death_minute,age,is_step_down
    aki: creatinine_onset_minute,urine_onset_minute,dialysis_onset_minute
    aki_known: "creatinine_assessed_minute,creatinine_known_minute,urine_assessed_minute,\
      urine_known_minute,dialysis_known_minute"
    renal_failure: failure_known_minute,is_end_stage
    aki_definition: definition
  stay: 600
  expect: prediction_minute,label
  cases:
    the six hours before the onset:
      aki_definition: without_urine
      aki: 420
      aki_known: 59,479
      expect: 60,0; 120,1; 180,1; 240,1; 300,1; 360,1; 420,1
    drawn but not yet back: {aki: 60, aki_known: "59,239", expect: "60,1; 120,1; 180,1"}
    present in the first hour: {aki: 0, aki_known: "59,59"}
    never assessed: {}
    from the first result on: {stays: 240, aki_known: 179, expect: "180,0; 240,0"}
    until discharge: {stays: 179, aki_known: 59, expect: "60,0; 120,0"}
    until death: {stays: "600,120", aki_known: 59, expect: "60,0"}
    a child: {stays: "600,,17", aki_known: 59}
    a step-down stay: {stays: "600,,,true", aki_known: 59}
    oliguria: {stays: 120, aki: ",60", aki_known: "59,,59,119", expect: "60,0; 120,0"}
    urine and no creatinine: {aki_known: ",,59"}
    dialysis: {aki: ",,120", aki_known: "59,,,,179", renal_failure: "130,false", expect: "60,1; 120,1"}
    known failure: {aki_known: 59, renal_failure: "59,false"}
    end-stage disease in hindsight: {aki: 420, aki_known: "59,479", renal_failure: ",true"}

- name: aki_6h_with_urine
  model: cohort_aki_6h
  given: *aki
  stay: 120
  expect: prediction_minute,label,label_definition
  cases:
    oliguria: {aki_definition: with_urine, aki: ",60", aki_known: "59,,59,119", expect: "60,1,with_urine"}
    urine and no creatinine: {aki_known: ",,119", expect: "120,0,with_urine"}

- name: long_stay
  model: cohort_long_stay
  given: {stays: "los_minutes,observed_minutes,died_in_unit,death_minute,is_step_down"}
  expect: label
  cases:
    seven days: {stays: 10080, expect: 0}
    longer: {stays: 10081, expect: 1}
    still there after seven days: {stays: ",10081", expect: 1}
    a record that stops earlier: {stays: ",10080"}
    an early death: {stays: "3000,,true,3000", expect: 0}
    the bed was freed after the seventh day: {stays: "10200,,true,10000", expect: 0}
    a step-down stay: {stays: "10081,,,,true"}

- name: transfusion
  model: cohort_transfusion
  given:
    stays: los_minutes
    transfusion_plan: is_reported,sampling_weight,first_transfusion_minute,transfusion_known_minute
  stay: 600
  expect: prediction_minute,label
  cases:
    two hours ahead: {transfusion_plan: "true,1,360,360", expect: "180,0; 240,1; 300,0; 360,0"}
    just under three: {transfusion_plan: "true,1,359,359", expect: "180,1; 240,0; 300,0"}
    too early: {transfusion_plan: "true,1,299,299", expect: "180,0; 240,0"}
    already given: {transfusion_plan: "true,1,179,179"}
    charted afterwards: {transfusion_plan: "true,1,170,200", expect: "180,0"}
    never: {stays: 240, transfusion_plan: "true,1", expect: "180,0; 240,0"}
    not reported: {transfusion_plan: "false,1"}
