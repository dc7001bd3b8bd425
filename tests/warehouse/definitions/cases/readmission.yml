- name: after_discharge
  model: after_discharge
  given:
    stays: "stay_id,stay_number,admission_id,hospital_admission_minute,los_minutes,\
      hospital_discharge_minute,is_step_down,death_minute"
    measurements: stay_id,concept,minute,value
    sites: format
  expect: stay_id,is_dnr_at_discharge,follow_up_minutes,gap_minutes,ward_dnr_minute
  cases:
    a return, with ids out of order:
      stays: 2,1,a,-100,1000,9000; 1,2,a,-3100,500,6000
      sites: eicu
      expect: 2,false,8000,2000; 1,false,5500
    another admission:
      stays: 1,1,a,0,1000,2000; 2,1,b,-1500,500,900
      sites: eicu
      expect: 1,false,1000; 2,false,400
    to step-down and back:
      stays: 1,1,a,0,1000,9000; 2,2,a,-1000,500,8000,true; 3,3,a,-1500,500,7500
      sites: eicu
      expect: 1,false,8000,500; 3,false,7000
    an order in step-down:
      stays: 1,1,a,0,1000,9000; 2,2,a,-1000,500,8000,true
      measurements: 1,code_status,0,0; 2,code_status,100,1; 2,code_status,200,2
      sites: eicu
      expect: 1,false,8000,,1200
    an order that was lifted:
      stays: 1,1,a,0,1000,9000
      measurements: 1,code_status,0,2; 1,code_status,500,0
      sites: eicu
      expect: 1,false,8000
    an order from the unit before:
      stays: 1,1,a,0,1000,9000; 2,2,a,-1000,500,8000
      measurements: 1,code_status,500,2
      sites: eicu
      expect: 1,true,8000,0; 2,true,7500
    death on the ward: {stays: "1,1,a,0,1000,9000,false,3000", sites: eicu, expect: "1,false,2000"}
    paperwork: {stays: "1,1,a,0,1000,990", sites: eicu, expect: "1,false,0"}
    not linked: {stays: "1,1,,0,1000,9000", sites: eicu}

- name: readmission_48h
  model: cohort_readmission_48h
  given: &readmission
    stays: "admission_id,hospital_admission_minute,los_minutes,discharged_to,died_in_hospital,\
      death_minute,died_in_unit,is_step_down"
    after_discharge: follow_up_minutes,gap_minutes,next_stay_minute,is_dnr_at_discharge,ward_dnr_minute,site_format
  stay: a,0,1000,ward,false
  expect: label,is_censored,time_to_event_minutes
  cases:
    at 48 h: {after_discharge: &at_48h "9000,2880,3880,false", expect: "1,false,2880"}
    later: {after_discharge: &after_48h "9000,2881,3881,false", expect: "0,true,2880"}
    a transfer: {after_discharge: "9000,60,1060"}
    a quick return: {after_discharge: "9000,61,1061", expect: "1,false,61"}
    a transfer to a unit that is not in the data: {stays: "a,0,1000,icu", after_discharge: 9000}
    to step-down: {stays: "a,0,1000,step_down,false", after_discharge: 9000, expect: "0,true,2880"}
    home after a day: {after_discharge: 1440, expect: "0,true,1440"}
    home from the unit: {stays: "a,0,1000,home,false", after_discharge: 90}
    to another hospital: {stays: "a,0,1000,other_hospital,false", after_discharge: 0}
    to a hospice: {stays: "a,0,1000,hospice,false", after_discharge: 0}
    to a ward on paper only: {after_discharge: 60}
    no destination, and still in hospital: {stays: "a,0,1000,,false", after_discharge: 61, expect: "0,true,61"}
    death on the ward: {stays: "a,0,1000,ward,true,1500", after_discharge: 500, expect: "1,false,500"}
    a later death: {stays: "a,0,1000,ward,true,3881", after_discharge: 2881, expect: "0,true,2880"}
    death at an unknown time: {stays: "a,0,1000,ward,true", after_discharge: 9000}
    death after leaving hospital: {stays: "a,0,1000,ward,false,3000", after_discharge: 500, expect: "0,true,500"}
    survived, with no discharge time: {after_discharge: "", expect: "0,true"}
    unknown follow-up: {stays: "a,0,1000,ward", after_discharge: ""}
    unknown outcome within 48 h: {stays: "a,0,1000,ward", after_discharge: 2879}
    unknown outcome after 48 h: {stays: "a,0,1000,ward", after_discharge: 2880, expect: "0,true,2880"}
    death in the unit: {stays: "a,0,1000,died,true,1000,true", after_discharge: 0}
    a step-down stay: {stays: "a,0,1000,ward,false,,false,true"}
    no admission id: {stays: ",0,1000,ward"}
    no admission time: {stays: "a,,1000,ward"}

- name: readmission_72h
  model: cohort_readmission_72h
  given: *readmission
  stay: a,0,1000,ward,false
  expect: label,time_to_event_minutes
  cases:
    at 72 h: {after_discharge: "9000,4320,5320", expect: "1,4320"}
    later: {after_discharge: "9000,4321,5321", expect: "0,4320"}

- name: readmission_late
  model: cohort_readmission_late
  given: *readmission
  stay: a,0,1000,ward,false
  expect: label,time_to_event_minutes
  cases:
    at 48 h: {after_discharge: *at_48h}
    later: {after_discharge: *after_48h, expect: "1,2881"}
    never: {after_discharge: 9000, expect: "0,9000"}

- name: readmission_any
  model: cohort_readmission_any
  given: *readmission
  stay: a,0,1000,ward,false
  expect: label,time_to_event_minutes
  cases:
    early: {after_discharge: "9000,61,1061", expect: "1,61"}
    late: {after_discharge: "9000,8000,9000", expect: "1,8000"}
    unknown outcome: {stays: "a,0,1000,ward", after_discharge: 9000}
    never: {after_discharge: 9000, expect: "0,9000"}

- name: readmission_iread
  model: cohort_readmission_iread
  given: *readmission
  stay: a,0,1000,ward,false
  expect: label,time_to_event_minutes
  cases:
    a return: {after_discharge: *at_48h, expect: "1,2880"}
    death at 48 h: {stays: "a,0,1000,ward,true,3880", after_discharge: "2880,,,false", expect: "1,2880"}
    later: {stays: "a,0,1000,ward,true,3881", after_discharge: "2881,,,false", expect: "0,2880"}
    an order before a return: {after_discharge: "9000,2000,3000,false,1500", expect: "1,500"}
    an order at discharge: {after_discharge: "9000,,,true"}
    under 24 h in MIMIC-III: {after_discharge: "9000,1439,2439,false,,mimic_iii", expect: "1,1439"}

- name: readmission_as_in_iread
  model: cohort_study_readmission_early
  given: *readmission
  stay: a,0,1000,ward,false
  expect: label,time_to_event_minutes
  cases:
    under 24 h in MIMIC-III: {after_discharge: "9000,1439,2439,false,,mimic_iii"}
    24 h in MIMIC-III: {after_discharge: "9000,1440,2440,false,,mimic_iii", expect: "1,1440"}
    under 24 h elsewhere: {after_discharge: "9000,1439,2439,false,,eicu", expect: "1,1439"}
    home from the unit: {stays: "a,0,1000,home,false", after_discharge: "0,,,false,,eicu", expect: "0,0"}
    a step-down stay: {stays: "a,0,1000,ward,false,,false,true"}

- name: readmission_as_in_complexity
  model: cohort_study_complexity_readmission
  given:
    stays: stay_id,stay_number,episode_id,admission_id,minutes_after_first_stay,los_minutes,is_step_down
  expect: stay_id,label
  cases:
    at 72 h: {stays: "1,1,1,a,0,1000; 2,2,2,a,5320,500", expect: "1,1; 2,0"}
    later: {stays: "1,1,1,a,0,1000; 2,2,2,a,5321,500", expect: "1,0; 2,0"}
    to step-down and back:
      stays: 1,1,1,a,0,1000; 2,2,1,a,1000,500,true; 3,3,1,a,1500,500
      expect: 1,0; 2,0; 3,0
