- name: gcs_under_sedation
  model: gcs_unsedated
  given: &sedation
    gcs: minute,gcs,is_intubated,verbal
    ventilation: minute,support,known_minute
    treatments: concept,start_minute,end_minute,value,known_minute,is_order
    coverage: concept,is_reported,stays,status
    stays: los_minutes
  stay: 9000
  always: {coverage: "propofol,true,29,never_measured"}
  expect: minute,known_minute,revised_minute,gcs
  cases:
    the last one is held:
      gcs: 0,14; 50,12; 100,3
      treatments: &propofol propofol,60,600
      expect: 0,0,,14; 50,50,,12; 100,100,,12
    sedated from the start: {gcs: "60,3", treatments: *propofol, expect: "60,60,,15"}
    coma before the sedative stays:
      {gcs: "0,4; 100,3", treatments: *propofol, expect: "0,0,,4; 100,100,,4"}
    a better response under it is real:
      {gcs: "0,4; 100,13; 200,3", treatments: *propofol, expect: "0,0,,4; 100,100,,13; 200,200,,13"}
    propofol acts for two more hours:
      {gcs: "719,3; 720,3", treatments: *propofol, expect: "719,719,,15; 720,720,,3"}
    midazolam for six:
      {gcs: "959,3; 960,3", treatments: "midazolam,0,600", expect: "959,959,,15; 960,960,,3"}
    paralysis: {gcs: "30,3", treatments: "neuromuscular_blocker,0,0", expect: "30,30,,15"}
    an opioid sedates only with a tube:
      gcs: 0,13,false; 60,3,true
      treatments: fentanyl,0,600
      expect: 0,0,,13; 60,60,,13
    neither an order nor a pump at zero:
      {gcs: "60,3", treatments: "propofol,0,600,0; midazolam,0,600,,,true", expect: "60,60,,3"}
    a pump that is recorded later revises the score:
      gcs: 0,14; 70,3; 130,3
      treatments: propofol,60,600,,120
      expect: 0,0,,14; 70,70,120,3; 70,120,,14; 130,130,,14
    induction before the pump:
      gcs: 0,14,false,4; 100,3,true,1; 200,3,true,1
      treatments: propofol,130,600
      expect: 0,0,,14; 100,100,130,3; 100,130,,14; 200,200,,14
    a tube an hour before the pump:
      {gcs: "0,3,true,1", treatments: *propofol, expect: "0,0,60,3; 0,60,,15"}
    a tube and coma before that: {gcs: "-1,3,true,1", treatments: *propofol, expect: "-1,-1,,3"}
    silent at the intubation:
      gcs: 40,3,false,1
      ventilation: 55,2,70
      treatments: *propofol
      expect: 40,40,70,3; 40,70,,15
    coma that leads to the intubation:
      {gcs: "39,3,false,1", ventilation: "55,2", treatments: *propofol, expect: "39,39,,3"}
    a voice just before the intubation:
      {gcs: "50,8,false,2", ventilation: "55,2", treatments: *propofol, expect: "50,50,,8"}
    a tube alone is no sedation: {gcs: "0,3,true", expect: "0,0,,3"}
    unless infusions are not reported:
      gcs: 0,9,false; 60,3,true
      coverage: propofol,false
      expect: 0,0,,9; 60,60,,9
    or none of 30 stays has one:
      {gcs: "0,3,true", coverage: "propofol,true,30,never_measured", expect: "0,0,,15"}

- name: gcs_as_the_peers_observe_it
  model: gcs_unsedated
  vars: {definitions: mimic_code}
  given: *sedation
  stay: 9000
  expect: gcs
  cases:
    induced: {gcs: "30,3,true,1", treatments: *propofol, expect: 3}
    sedated: {gcs: "100,3", treatments: *propofol, expect: 3}
