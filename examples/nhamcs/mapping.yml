# National Hospital Ambulatory Medical Care Survey, emergency visits (CDC NCHS; statistical use only).
# One row per visit. Only what is known at triage is a measurement or an attribute: tests, drugs and
# diagnoses are recorded later and give the outcome away.

missing: [-9, -8, -7]  # blank, unknown, not applicable

stays:
  table: visits
  setting: {value: ed}
  # Triage is minute 0, so a prediction at minute 1 sees it. The length of a visit is not in all years.
  observed_until: {value: 1, unit: minutes}
  admission_year: YEAR
  admission_month: VMONTH
  # So that intervals resample hospitals. Each year numbers them anew, so with several years an id
  # joins up to as many hospitals. That is safe for intervals, but do not read it as one hospital.
  hospital_id: HOSPCODE
  region: {column: REGION, recode: {1: northeast, 2: midwest, 3: south, 4: west}}
  age: AGE
  sex: {column: SEX, recode: {1: female, 2: male}}
  ethnicity: {column: RACERETH, recode: {1: white, 2: black, 3: hispanic, 4: other}}
  arrival_mode: {column: ARREMS, recode: {1: ambulance, 2: other}}
  attributes:
    seen_in_last_72h: {column: SEEN72, recode: {1: 1, 2: 0}}
    residence: {column: RESIDNCE, recode: {1: private, 2: nursing_home, 3: homeless, 4: other}}
    reason_for_visit: RFV1
  discharged_to:
    - {value: died, where: {DOA: 1}}
    - {value: died, where: {DIEDED: 1}}
    # `ward` is any other bed in this hospital, or one that was not recorded.
    - {column: ADMIT, where: {ADMITHOS: 1}, recode: {1: icu, 2: step_down, "*": ward}}
    - {value: ward, where: {ADMITHOS: 1}}
    - {value: ward, where: {OBSHOS: 1}}
    - {value: other_hospital, where: {TRANOTH: 1}}
    - {value: other_hospital, where: {TRANPSYC: 1}}
    - {value: care_facility, where: {TRANNH: 1}}
    - {value: other, where: {LWBS: 1}}
    - {value: other, where: {LBTC: 1}}
    - {value: other, where: {LEFTAMA: 1}}
    - {value: other, where: {OTHDISP: 1}}
    - {value: home, where: {NODISP: 0}}
  died_in_unit:
    - {value: true, where: {DOA: 1}}
    - {column: DIEDED, where: {NODISP: 0}}
  outcomes:
    # To this hospital, at once or after observation. Unknown where no disposition was recorded.
    admitted:
      - {value: 1, where: {OBSHOS: 1}}
      - {column: ADMITHOS, where: {NODISP: 0}}
    survey_weight: PATWT

tables:
  visits:
    file: "**/*.sas7bdat"
    stay_id: {from: row_number}
    time: {value: 0, unit: minutes}
    columns:
      IMMEDR: {concept: triage_level, missing: [0, 7]}  # not triaged; a department without triage
      PAINSCALE: pain_score
      TEMPF: {concept: temperature, unit: degF, multiply: 0.1}
      PULSE: {concept: heart_rate, unit: /min, missing: 998}  # 998: by Doppler or palpation
      RESPR: {concept: respiratory_rate, unit: /min}
      BPSYS: {concept: sbp, unit: mmHg}
      BPDIAS: {concept: dbp, unit: mmHg, missing: 998}
      POPCT: {concept: spo2, unit: "%"}
