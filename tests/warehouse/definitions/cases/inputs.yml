- name: gcs_estimated
  model: gcs
  given: &gcs
    measurements: concept,minute,value,known_minute
    ventilation: minute,support
  expect: minute,gcs
  cases:
    speaking:
      measurements: &speaking gcs_eye,0,3; gcs_verbal,0,4; gcs_motor,0,6; gcs_unable,0,0
      expect: 0,13
    silent without a tube:
      measurements: &silent gcs_eye,0,4; gcs_verbal,0,1; gcs_motor,0,6
      expect: 0,11
    silent on a ventilator: {measurements: *silent, ventilation: "-60,2", expect: "0,15"}
    silent on a mask: {measurements: *silent, ventilation: "-60,1", expect: "0,11"}
    ventilated only later: {measurements: *silent, ventilation: "1,2", expect: "0,11"}
    tube with eye and motor 2:
      measurements: &coma gcs_eye,0,1; gcs_verbal,0,1; gcs_motor,0,1; gcs_unable,0,1
      expect: 0,3
    tube with 6: {measurements: "gcs_eye,0,2; gcs_motor,0,4; gcs_unable,0,1", expect: "0,7"}
    tube with 7: {measurements: "gcs_eye,0,2; gcs_motor,0,5; gcs_unable,0,1", expect: "0,9"}
    tube with 8: {measurements: "gcs_eye,0,3; gcs_motor,0,5; gcs_unable,0,1", expect: "0,12"}
    tube with 9: {measurements: "gcs_eye,0,3; gcs_motor,0,6; gcs_unable,0,1", expect: "0,13"}
    tube with 10:
      measurements: &awake gcs_eye,0,4; gcs_verbal,0,1; gcs_motor,0,6; gcs_unable,0,1
      expect: 0,15
    a total alone: {measurements: "gcs_total,0,9", expect: "0,9"}
    a total with a tube:
      measurements: gcs_total,0,3; gcs_total,1,7; gcs_total,2,8; gcs_total,3,10; gcs_total,4,11
      ventilation: 0,2
      expect: 0,3; 1,7; 2,9; 3,13; 4,15
    a total that already allows for the tube:
      {measurements: "gcs_total,0,12", ventilation: "0,2", expect: "0,12"}
    a missing part is not normal: {measurements: "gcs_eye,0,4; gcs_motor,0,6"}
    parts last six hours:
      measurements: gcs_eye,0,4; gcs_verbal,0,5; gcs_motor,0,6; gcs_eye,360,3; gcs_eye,361,2
      expect: 0,15; 360,14
    a new total beats old parts:
      measurements: gcs_eye,0,4; gcs_verbal,0,5; gcs_motor,0,6; gcs_eye,60,1; gcs_total,60,6
      expect: 0,15; 60,6

- name: gcs_normal
  model: gcs
  vars: {intubated_gcs: normal}
  given: *gcs
  expect: gcs
  cases:
    speaking: {measurements: *speaking, expect: 13}
    silent without a tube: {measurements: *silent, expect: 11}
    coma with a tube: {measurements: *coma, expect: 15}
    awake with a tube: {measurements: *awake, expect: 15}

- name: gcs_as_charted
  model: gcs
  vars: {intubated_gcs: as_charted}
  given: *gcs
  expect: gcs
  cases:
    speaking: {measurements: *speaking, expect: 13}
    coma with a tube: {measurements: *coma, expect: 3}
    awake with a tube: {measurements: *awake, expect: 11}
    a total with a tube: {measurements: "gcs_total,0,11", ventilation: "0,2", expect: 11}

- name: oxygenation
  model: oxygenation
  given:
    measurements: concept,minute,value,known_minute
    ventilation: minute,support
  expect: is_ventilated,fio2,pf_ratio,aa_gradient
  cases:
    never a later FiO2: {measurements: "pao2,0,80,30; fio2,-9,40; fio2,1,100", expect: "false,40,200"}
    nor one known later: {measurements: "pao2,0,80; fio2,-9,40,5", expect: "false"}
    four hours old: {measurements: "pao2,240,80; fio2,0,40", expect: "false,40,200"}
    older: {measurements: "pao2,241,80; fio2,0,40", expect: "false"}
    no FiO2 is not room air: {measurements: "pao2,0,84", expect: "false"}
    nor is a cannula: {measurements: "pao2,0,84; oxygen_support,0,1", expect: "false"}
    room air: {measurements: "pao2,600,84; oxygen_support,0,0", expect: "false,21,400"}
    weaned to room air:
      measurements: fio2,0,50; oxygen_support,60,0; pao2,120,84
      expect: false,21,400
    room air and then oxygen:
      measurements: oxygen_support,0,0; fio2,60,60; pao2,400,84
      expect: "false"
    room air and then a flow:
      measurements: oxygen_support,0,0; oxygen_flow,60,4; pao2,120,84
      expect: "false"
    room air and then a ventilator:
      measurements: oxygen_support,0,0; pao2,120,84
      ventilation: 0,0; 60,2
      expect: "true"
    extubated: {measurements: "pao2,120,84", ventilation: "0,2; 60,0", expect: "false"}
    # 713 * 0.5 - 40 / 0.8 - 100
    gradient:
      measurements: pao2,0,100; paco2,0,40; fio2,0,50
      ventilation: 0,1
      expect: true,50,200,206.5

- name: urine_rate
  model: urine_rate
  given: &urine {measurements: "concept,minute,value,known_minute", stays: age}
  stay: 18
  expect: minute,urine_rate_6h,urine_rate_12h,urine_rate_24h,urine_per_day
  cases:
    the first record covers an unknown time:
      measurements: weight,0,50; urine,0,900; urine,359,10; urine,360,140
      expect: 0; 359; 360,0.5
    uneven charting:
      measurements: weight,0,50; urine,0,0; urine,240,300; urine,480,100
      expect: 0; 240; 480,1
    two drains at once:
      measurements: weight,0,50; urine,0,0; urine,360,75; urine,360,75
      expect: 0; 360,0.5
    once a shift:
      measurements: weight,0,50; urine,0,0; urine,720,300; urine,1440,300
      expect: 0; 720,0.5,0.5; 1440,0.5,0.5,0.5,600
    a longer gap is not oliguria:
      measurements: weight,0,50; urine,0,0; urine,961,100; urine,1321,300
      expect: 0; 961; 1321,1
    a gap of 16 h: {measurements: "weight,0,50; urine,0,0; urine,960,400", expect: "0; 960,0.5,0.5"}
    nor is one inside the window:
      measurements: weight,0,50; urine,0,100; urine,120,100; urine,1440,100
      expect: 0; 120; 1440
    a gap that is filled in later:
      measurements: weight,0,50; urine,0,0; urine,400,400,1100; urine,1000,400
      expect: 0; 400,1.2; 1000; 1000,0.8,0.96
    no weight known yet:
      measurements: urine,0,0; urine,720,300; urine,1440,300; weight,0,50,1441
      expect: 0; 720; 1440,,,,600
    anuria needs no weight:
      {measurements: "urine,0,0; urine,720,0", stays: 5, expect: "0; 720,0,0"}
    oliguria even at 30 kg: {measurements: &little "urine,0,0; urine,360,72", expect: "0; 360,0.4"}
    not at 30 kg: {measurements: "urine,0,0; urine,360,90", expect: "0; 360"}
    a child may weigh less: {measurements: *little, stays: 17, expect: "0; 360"}

- name: urine_rate_revised
  model: urine_rate
  given: {measurements: "concept,minute,value,known_minute,revised_minute", stays: age}
  stay: 18
  expect: minute,known_minute,revised_minute,urine_rate_6h
  cases:
    each late entry revises the rate after it:
      measurements: weight,0,50; urine,0,0; urine,120,60,500; urine,240,90,400; urine,360,30
      expect: 0,0; 120,500; 240,400,500; 240,500; 360,360,400,0.1; 360,400,500,0.4; 360,500,,0.6
    a second drain is entered later:
      measurements: weight,0,50; urine,0,0; urine,360,30; urine,360,150,400
      expect: 0,0; 360,360,400,0.1; 360,400,,0.6
    a shift that is entered at once:
      measurements: weight,0,50; urine,0,0; urine,180,90,400; urine,360,90,400
      expect: 0,0; 180,400; 360,400,,0.6
    the weight proves wrong before the entry arrives:
      measurements: weight,0,100,0,380; weight,380,50; urine,0,0; urine,180,120,400; urine,360,60
      expect: 0,0,380; 0,380; 180,400; 360,360,380,0.1; 360,380,400,0.2; 360,400,,0.6

- name: urine_rate_of_mimic_code
  model: urine_rate
  vars: {definitions: mimic_code}
  given: *urine
  stay: 18
  expect: minute,urine_rate_6h
  cases:
    once a day: {measurements: "weight,0,50; urine,0,0; urine,1440,600", expect: "0; 1440,0.5"}
    a longer gap: {measurements: "weight,0,50; urine,0,0; urine,1441,100", expect: "0; 1441"}
    no weight: {measurements: "urine,0,0; urine,720,0", expect: "0; 720"}

- name: creatinine_change
  model: creatinine_change
  given: {measurements: "concept,minute,value,known_minute,revised_minute"}
  expect: minute,creatinine_rise,creatinine_ratio
  cases:
    48 hours: {measurements: "creatinine,0,1; creatinine,2880,1.3", expect: "0,0,1; 2880,0.3,1.3"}
    longer: {measurements: "creatinine,0,1; creatinine,2881,1.3", expect: "0,0,1; 2881,0,1.3"}
    7 days: {measurements: "creatinine,0,1; creatinine,10080,2", expect: "0,0,1; 10080,0,2"}
    older: {measurements: "creatinine,0,1; creatinine,10081,2", expect: "0,0,1; 10081,0,1"}
    floating point: {measurements: "creatinine,0,0.9; creatinine,9,1.2", expect: "0,0,1; 9,0.3,1.333333"}
    a fall is no rise: {measurements: "creatinine,0,3; creatinine,60,1", expect: "0,0,1; 60,0,1"}
    a withdrawn result is no baseline:
      measurements: creatinine,0,0.5,0,30; creatinine,60,1
      expect: 0,0,1; 60,0,1

- name: vasopressor_doses
  model: vasopressor_doses
  given: {treatments: "concept,start_minute,end_minute,value,is_order"}
  expect: minute,norepinephrine,norepinephrine_equivalent
  cases:
    two pumps:
      treatments: norepinephrine,0,90,0.06; norepinephrine,30,60,0.05
      expect: 0,0.06,0.06; 30,0.11,0.11; 60,0.06,0.06; 90,0,0
    a change of rate is one pump:
      treatments: norepinephrine,0,30,0.06; norepinephrine,30,60,0.05
      expect: 0,0.06,0.06; 30,0.05,0.05; 60,0,0
    # 0.1 + 10 / 100 + 1 / 10 + 0.04 * 2.5 + 20 / 100
    equivalents:
      treatments: >-
        epinephrine,0,9,0.1; dopamine,0,9,10; phenylephrine,0,9,1; vasopressin,0,9,0.04;
        angiotensin_ii,0,9,20; dobutamine,0,9
      expect: 0,,0.6; 9,,0
    another drug at an unknown dose:
      treatments: norepinephrine,0,9,0.1; vasopressin,0,9
      expect: 0,0.1; 9,0,0
    a second pump at an unknown dose:
      treatments: norepinephrine,0,9,0.1; norepinephrine,0,9
      expect: 0; 9,0,0
    one of two pumps stops:
      treatments: norepinephrine,0,50,0.06; norepinephrine,0,20,0.05
      expect: 0,0.11,0.11; 20,0.06,0.06; 50,0,0
    an order: {treatments: "norepinephrine,0,9,0.1,true"}

- name: vasopressors_running
  model: vasopressor_doses
  given: {treatments: "concept,start_minute,end_minute,value"}
  expect: minute,known_minute,drugs
  cases:
    an unknown dose: {treatments: "dopamine,0,9", expect: "0,0,[dopamine]; 9,9,[]"}
    a pump at zero: {treatments: "dopamine,0,9,0", expect: "0,0,[]; 9,9,[]"}

- name: vasopressor_episodes
  model: vasopressor_episodes
  given: {treatments: "concept,start_minute,end_minute,value"}
  expect: start_minute,end_minute
  cases:
    an hour off is bridged: {treatments: "dopamine,0,100; vasopressin,160,200", expect: "0,200"}
    longer is not: {treatments: "dopamine,0,100; dopamine,161,200", expect: "0,100; 161,200"}
    neither an inotrope nor a pump at zero: {treatments: "dobutamine,0,9,5; dopamine,0,9,0"}

- name: ventilation
  model: ventilation
  given:
    measurements: concept,minute,value,known_minute
    treatments: concept,start_minute,end_minute
  expect: minute,support
  cases:
    devices:
      measurements: oxygen_support,0,2; oxygen_support,1,3; oxygen_support,2,4
      expect: 0,0; 1,1; 2,2
    an interval: {treatments: "invasive_ventilation,30,90", expect: "30,2; 60,2; 90,0"}
    a single record: {treatments: "invasive_ventilation,0,0; extubation,9,9", expect: "0,2; 9,0"}
    settings:
      measurements: tidal_volume_set,0,450; plateau_pressure,60,20; peep,120,5
      expect: 0,2; 60,2
    settings on a mask:
      measurements: oxygen_support,0,3; tidal_volume_set,0,450; tidal_volume_set,2000,450
      expect: 0,1; 2000,1
    settings after a mask and then a tube:
      measurements: oxygen_support,0,3; oxygen_support,60,4; tidal_volume_set,120,450
      expect: 0,1; 60,2; 120,2
    a cannula outranks settings for 12 hours:
      measurements: oxygen_support,0,1; tidal_volume_set,719,450; tidal_volume_set,720,450
      expect: 0,0; 720,2
    an extubation outranks them until ventilation is stated again:
      measurements: tidal_volume_set,0,450; tidal_volume_set,2000,450; tidal_volume_set,3060,450
      treatments: extubation,0,0; invasive_ventilation,3000,3000
      expect: 0,0; 3000,2; 3060,2
    a statement known later does not change a setting:
      measurements: oxygen_support,0,3,100; tidal_volume_set,50,450
      expect: 0,1; 50,2

- name: ventilation_episodes
  model: ventilation_episodes
  given: {ventilation: "minute,support", stays: los_minutes}
  stay: 9000
  expect: start_minute,end_minute,kind
  cases:
    an hour off is bridged: {ventilation: "0,2; 100,0; 160,2; 200,0", expect: "0,200,invasive"}
    longer is not:
      ventilation: 0,2; 100,0; 161,2; 200,0
      expect: 0,100,invasive; 161,200,invasive
    evidence lasts 12 hours: {ventilation: "0,2; 2000,0", expect: "0,720,invasive"}
    but not past discharge: {ventilation: "8900,2", expect: "8900,9000,invasive"}
    weaned to a mask: {ventilation: "0,2; 100,1; 200,0", expect: "0,100,invasive; 100,200,noninvasive"}

- name: inputs_of_scores
  model: derived_measurements
  given:
    gcs: minute,gcs
    gcs_unsedated: minute,gcs
    ventilation: minute,support
    oxygenation: minute,pao2,fio2,pf_ratio,aa_gradient,is_ventilated
    urine_rate: ""
    creatinine_change: minute,creatinine,creatinine_rise,creatinine_ratio
    vasopressor_doses: minute,drugs
    measurements: concept,minute,value
    treatments: ""
  expect: concept,value
  cases:
    alert: {gcs: "0,14", expect: "gcs,14; consciousness,0"}
    to voice: {gcs: "0,13", expect: "gcs,13; consciousness,1"}
    charted as responding to voice: {measurements: "avpu,0,2", expect: "consciousness,1; consciousness_unsedated,1"}
    sedated:
      gcs: 0,3
      gcs_unsedated: 0,14
      expect: gcs,3; consciousness,3; gcs_unsedated,14; consciousness_unsedated,0
    a ventilator is oxygen: {ventilation: "0,2", expect: "ventilation,2; on_oxygen,1"}
    no ventilator is not room air: {ventilation: "0,0", expect: "ventilation,0"}
    FiO2 of 21 and 22: {measurements: "fio2,0,21; fio2,1,22", expect: "on_oxygen,0; on_oxygen,1"}
    FiO2 of 50:
      oxygenation: 0,100,50,200,206,true
      expect: pf_ratio,200; pf_ratio_ventilated,200; aa_gradient,206
    FiO2 of 49: {oxygenation: "0,98,49,200,201,false", expect: "pf_ratio,200; pao2_low_fio2,98"}
    a stable creatinine of 5:
      creatinine_change: 0,5,0.25,1.05
      expect: creatinine_rise,0.25; creatinine_ratio,1.05; creatinine_if_risen,0
    a risen one:
      creatinine_change: 0,5,0.3,1.06
      expect: creatinine_rise,0.3; creatinine_ratio,1.06; creatinine_if_risen,5
    norepinephrine at an unknown dose:
      vasopressor_doses: 0,[norepinephrine]
      expect: on_norepinephrine_or_epinephrine,1
