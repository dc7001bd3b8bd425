- name: suspicions
  model: suspicions
  given: &suspicion
    treatments: concept,start_minute,end_minute,is_order
    measurements: concept,minute
    stays: los_minutes,died_in_unit
    record_starts: stay_id
  stay: 20000
  always: &unlimited {record_starts: 1}
  expect: definition,minute,confirmed_minute,dismissed_minute
  cases:
    culture 24 h after:
      treatments: &dose antibiotic,0,0
      measurements: culture,1440
      expect: sepsis3,0,1440; antibiotics_only,0,,1440
    later: {treatments: *dose, measurements: "culture,1441", expect: &dismissed "antibiotics_only,0,,1440"}
    culture 72 h before:
      {treatments: *dose, measurements: "culture,-4320", expect: "sepsis3,-4320,0; antibiotics_only,0,,1440"}
    earlier: {treatments: *dose, measurements: "culture,-4321", expect: *dismissed}
    a screening swab: {treatments: *dose, measurements: "other_specimen,0", expect: *dismissed}
    an antifungal: {treatments: "antifungal,0,0", measurements: "culture,0"}
    72 h: {treatments: "antibiotic,0,4320", expect: "antibiotics_only,0,4320"}
    shorter: {treatments: "antibiotic,0,4319", expect: "antibiotics_only,0,,5759"}
    daily doses:
      treatments: antibiotic,0,0; antibiotic,1440,1440; antibiotic,2880,2880; antibiotic,4320,4320
      expect: antibiotics_only,0,4320
    a break of over a day:
      treatments: antibiotic,0,2000; antibiotic,3441,5000
      expect: antibiotics_only,0,,3440; antibiotics_only,3441,,6440
    cut short by discharge: {treatments: "antibiotic,0,1440", stays: 2880, expect: "antibiotics_only,0,1440"}
    prophylaxis in a short stay:
      {treatments: "antibiotic,0,1439", stays: 1500, expect: "antibiotics_only,0,,2879"}
    cut short by death: {treatments: "antibiotic,0,300", stays: "400,true", expect: "antibiotics_only,0,300"}

- name: suspicions_of_mimic_code
  model: suspicions
  vars: {definitions: mimic_code}
  given: *suspicion
  stay: 20000
  always: *unlimited
  expect: definition,minute
  cases:
    the earliest specimen of any kind:
      treatments: antibiotic,60,60,true
      measurements: other_specimen,-3000; culture,0
      expect: sepsis3,-3000; antibiotics_only,60
    neither an earlier order nor a dose:
      treatments: antibiotic,-1,600,true; antibiotic,60,60
      measurements: culture,0

- name: suspected_infection
  model: suspected_infection
  given: {suspicions: "definition,minute,confirmed_minute", sepsis_definitions: definition}
  always: {suspicions: "sepsis3,1,1; antibiotics_only,2,2; antibiotics_only,3"}
  expect: minute
  cases:
    with cultures: {sepsis_definitions: sepsis3, expect: 1}
    without: {sepsis_definitions: antibiotics_only, expect: 2}

- name: sepsis_onsets
  model: sepsis_onsets
  given: &onsets
    suspicions: definition,minute,acted_minute,dismissed_minute
    sofa_course: hour,sofa_renal,sofa_liver
    sofa_known: hour,sofa_renal,sofa_liver
  always: {suspicions: "sepsis3,600,600"}
  expect: onset_minute,present_on_admission,met_minute,known_minute
  cases:
    two points: {sofa_course: "0,0; 9,1; 10,2; 11,4", expect: "600,false,600"}
    one point: {sofa_course: "0,0; 10,1"}
    one point in each of two organs: {sofa_course: "0,0,0; 10,1,1", expect: "600,false,600"}
    a fall: {sofa_course: "0,4; 10,1"}
    a rise after a fall: {sofa_course: "0,4; 9,1; 10,3", expect: "600,false,600"}
    a first value is no rise: {sofa_course: "0,0; 30,0,3"}
    nor is the same value after a gap: {sofa_course: "0,3,0; 30,,0; 31,3,0"}
    24 h after: {sofa_course: "0,0; 34,2", expect: "2040,false,2040"}
    later: {sofa_course: "0,0; 35,2"}
    baseline 48 h before:
      {suspicions: &late "sepsis3,3600,3700", sofa_course: "12,0; 13,2", expect: "780,false,3700"}
    earlier: {suspicions: *late, sofa_course: "11,0; 12,2; 13,2"}
    the first of two:
      suspicions: sepsis3,0,0; sepsis3,9000,9000
      sofa_course: 0,0; 6,2; 149,0; 150,4
      expect: 360,false,360
    known when the result is back:
      {sofa_course: "0,0; 11,2; 12,2", sofa_known: "0,0; 11,0; 12,2", expect: "660,false,660,779"}
    a rise before admission: {sofa_course: "-5,0; -2,2", expect: "-120,true,600"}
    a rise in the first six hours: {sofa_course: "0,0; 5,2", expect: "300,true,600"}
    an early rise that was over before the infection:
      {suspicions: &second_day "sepsis3,2700,2700", sofa_course: &brief "0,0; 2,3; 28,3; 29,0; 46,0"}
    and a new rise with it:
      {suspicions: *second_day, sofa_course: "0,0; 2,3; 28,3; 29,0; 46,4", expect: "2760,false,2760"}
    an early rise that lasts until the infection:
      {suspicions: *second_day, sofa_course: "0,0; 2,3; 44,3", expect: "120,false,2700"}
    an early rise and infection on the first day:
      {suspicions: "sepsis3,1439,1439", sofa_course: *brief, expect: "120,true,1439"}
    a score on arrival that is revised:
      {sofa_course: "0,0; 1,0", sofa_known: "0,4; 1,0", expect: ",false,,600"}
    arrived with a flat SOFA:
      {sofa_course: &flat "0,2; 30,2", sofa_known: *flat, expect: "0,true,600,600"}
    first measured on the first day:
      {sofa_course: &liver "0,0; 23,0,2", sofa_known: *liver, expect: "0,true,600,1439"}
    a course that proved short is no sepsis:
      {suspicions: "antibiotics_only,100,100,2000", sofa_course: *flat, sofa_known: *flat, expect: ""}
    a flat SOFA and a later infection:
      {suspicions: "sepsis3,1440,1440", sofa_course: *flat, sofa_known: *flat}

- name: sepsis_onsets_of_mimic_code
  model: sepsis_onsets
  vars: {definitions: mimic_code}
  given: *onsets
  always: {suspicions: "sepsis3,1800,1800"}
  expect: onset_minute
  cases:
    any two points in the unit: {sofa_course: "-1,2; 0,2", expect: 0}
    a first value: {sofa_course: "0,0; 30,0,3", expect: 1800}

- name: sepsis_onsets_of_ricu
  model: sepsis_onsets
  vars: {definitions: ricu}
  given: *onsets
  always: {suspicions: "sepsis3,0,0; sepsis3,9000,9000"}
  expect: onset_minute
  cases:
    a first value is a rise: {sofa_course: "0,0; 10,0,3", expect: 600}
    a flat SOFA is not sepsis: {sofa_course: *flat, sofa_known: *flat, expect: ""}
    only the first suspicion: {sofa_course: "149,0; 150,4"}

- name: sepsis_6h
  model: cohort_sepsis_6h
  given:
    stays: los_minutes
    sepsis_onsets: definition,met_minute,known_minute,present_on_admission
    sepsis_definitions: definition
    sepsis_label_definition: definition
    coverage: concept,is_reported
  stay: 120
  always: {sepsis_definitions: sepsis3, coverage: "antibiotic,true; culture,true"}
  expect: prediction_minute,label
  cases:
    the edge of six hours:
      {sepsis_label_definition: sepsis3, sepsis_onsets: "sepsis3,420,479,false", expect: "60,0; 120,1"}
    septic on arrival: {sepsis_onsets: "sepsis3,100,100,true"}
    not after the onset: {sepsis_onsets: "sepsis3,60,500,false", expect: "60,1"}
    never septic: {expect: "60,0; 120,0"}
    only by the other definition: {sepsis_onsets: "antibiotics_only,60,60,false", expect: "60,0; 120,0"}
    no antibiotics reported: {coverage: "antibiotic,false; culture,true"}
    no cultures at this hospital: {coverage: "antibiotic,true; culture,false"}
    too few cultures at the site: {sepsis_definitions: antibiotics_only}

- name: sepsis_6h_without_cultures
  model: cohort_sepsis_6h
  given:
    stays: los_minutes
    sepsis_onsets: definition,met_minute,known_minute,present_on_admission
    sepsis_definitions: definition
    sepsis_label_definition: definition
    coverage: concept,is_reported
  stay: 120
  always: {coverage: "antibiotic,true; culture,false"}
  expect: prediction_minute,label,label_definition
  cases:
    a site without cultures:
      sepsis_label_definition: antibiotics_only
      sepsis_definitions: antibiotics_only
      expect: 60,0,antibiotics_only; 120,0,antibiotics_only
    and one with them:
      sepsis_definitions: sepsis3
      sepsis_onsets: antibiotics_only,420,479,false; sepsis3,0,0,true
      expect: 60,0,antibiotics_only; 120,1,antibiotics_only
