# Each run is an evaluation, and its keys are the options of `python -m models_py.evaluate`.
# The file format is in docs/studies.md.
title: Ready-made, refitted, pooled or local for emergency admissions?
citation: >-
  Barak-Corren et al., Prediction across healthcare settings: a case study in predicting emergency
  department disposition, doi:10.1038/s41746-021-00537-x.

settings:
  task: ed_admission
  models: [xgboost]
  holdout: true
  folds: 3
  select: top
  top_features: 20
  site_intercepts: false
  answer: false
  threshold: specificity=0.9
runs:
  four_approaches:
    # The paper's site-specific, uniform, ready-made and calibrated models.
    strategies: [local, pooled, external, refit]
    analyses: [table_one]

departures:
  - >-
    A third of the patients is tested, where the paper tested 30% of the visits, whoever the
    patient. All of a site's years are used.
  - >-
    Visits that ended within the first hour are left out, since their outcome is known by then.
  - >-
    The inputs are triage, vital signs, early treatment, earlier visits and the attributes of the
    site's own mapping. The paper chose from thousands, among them orders, problem lists and
    distance travelled.
  - >-
    The threshold for 90% specificity is set on validation rows, and a ready-made model keeps that
    of its own site. The paper reports every model at 90% at the test site, so compare sensitivities
    only where our specificity is near it.
  - >-
    XGBoost has Wardhouse's defaults, since the paper's settings are in a supplement that was not
    available. A sample for feature selection takes at least 100 admissions.
  - >-
    The paper's admission rates by triage level, weekday and distance are not reproduced. Table 1
    compares the inputs by outcome.
  - >-
    As in the paper, a model of several sites has no intercept for each. Where their outcome rates
    differ, its risks are too high at one and too low at another. By default Wardhouse adds them.

databases:
  bch: Boston Children's
  chla: Children's Los Angeles
  ssh: South Shore
published:
  - source: Table 1
    caption: the visits
    tested_on: [bch, chla, ssh]
    task: ed_admission
    rows:
      - {label: Visits, metric: stays, values: ["76,218", "124,048", "88,696"]}
      - {label: "Admitted, %", metric: outcome_rate, percent: true, values: [19.1, 7.9, 26.9]}
  - source: Table 2
    caption: AUC
    tested_on: [bch, chla, ssh]
    task: ed_admission
    model: xgboost
    rows:
      - {label: Site-specific, strategy: local, values: [0.9, 0.93, 0.93]}
      - {label: Uniform, strategy: pooled, values: [0.9, 0.93, 0.93]}
      - {label: Ready-made (BCH), strategy: external, trained_on: bch, values: ["-", 0.85, 0.74]}
      - {label: Ready-made (CHLA), strategy: external, trained_on: chla, values: [0.62, "-", 0.65]}
      - {label: Ready-made (SSH), strategy: external, trained_on: ssh, values: [0.64, 0.62, "-"]}
      - {label: Calibrated (BCH), strategy: refit, trained_on: bch, values: ["-", 0.92, 0.91]}
      - {label: Calibrated (CHLA), strategy: refit, trained_on: chla, values: [0.87, "-", 0.91]}
      - {label: Calibrated (SSH), strategy: refit, trained_on: ssh, values: [0.88, 0.92, "-"]}
  - source: Table 2
    caption: "specificity, %"
    tested_on: [bch, chla, ssh]
    task: ed_admission
    model: xgboost
    metric: specificity
    percent: true
    rows:
      - {label: Site-specific, strategy: local, values: [90, 90, 90]}
      - {label: Uniform, strategy: pooled, values: [90, 90, 90]}
      - {label: Ready-made (BCH), strategy: external, trained_on: bch, values: ["-", 90, 90]}
      - {label: Ready-made (CHLA), strategy: external, trained_on: chla, values: [90, "-", 90]}
      - {label: Ready-made (SSH), strategy: external, trained_on: ssh, values: [90, 90, "-"]}
      - {label: Calibrated (BCH), strategy: refit, trained_on: bch, values: ["-", 90, 90]}
      - {label: Calibrated (CHLA), strategy: refit, trained_on: chla, values: [90, "-", 90]}
      - {label: Calibrated (SSH), strategy: refit, trained_on: ssh, values: [90, 90, "-"]}
  - source: Table 2
    caption: "sensitivity, %"
    tested_on: [bch, chla, ssh]
    task: ed_admission
    model: xgboost
    metric: sensitivity
    percent: true
    rows:
      - {label: Site-specific, strategy: local, values: [68, 76, 80]}
      - {label: Uniform, strategy: pooled, values: [68, 77, 78]}
      - {label: Ready-made (BCH), strategy: external, trained_on: bch, values: ["-", 53, 30]}
      - {label: Ready-made (CHLA), strategy: external, trained_on: chla, values: [10, "-", 32]}
      - {label: Ready-made (SSH), strategy: external, trained_on: ssh, values: [33, 29, "-"]}
      - {label: Calibrated (BCH), strategy: refit, trained_on: bch, values: ["-", 72, 72]}
      - {label: Calibrated (CHLA), strategy: refit, trained_on: chla, values: [61, "-", 73]}
      - {label: Calibrated (SSH), strategy: refit, trained_on: ssh, values: [64, 72, "-"]}
  - source: Table 2
    caption: "PPV, %"
    tested_on: [bch, chla, ssh]
    task: ed_admission
    model: xgboost
    metric: ppv
    percent: true
    rows:
      - {label: Site-specific, strategy: local, values: [61, 39, 74]}
      - {label: Uniform, strategy: pooled, values: [62, 40, 74]}
      - {label: Ready-made (BCH), strategy: external, trained_on: bch, values: ["-", 31, 52]}
      - {label: Ready-made (CHLA), strategy: external, trained_on: chla, values: [19, "-", 53]}
      - {label: Ready-made (SSH), strategy: external, trained_on: ssh, values: [43, 20, "-"]}
      - {label: Calibrated (BCH), strategy: refit, trained_on: bch, values: ["-", 38, 72]}
      - {label: Calibrated (CHLA), strategy: refit, trained_on: chla, values: [59, "-", 72]}
      - {label: Calibrated (SSH), strategy: refit, trained_on: ssh, values: [60, 38, "-"]}
  - source: Table 2
    caption: "NPV, %"
    tested_on: [bch, chla, ssh]
    task: ed_admission
    model: xgboost
    metric: npv
    percent: true
    rows:
      - {label: Site-specific, strategy: local, values: [93, 98, 93]}
      - {label: Uniform, strategy: pooled, values: [92, 98, 92]}
      - {label: Ready-made (BCH), strategy: external, trained_on: bch, values: ["-", 96, 79]}
      - {label: Ready-made (CHLA), strategy: external, trained_on: chla, values: [81, "-", 79]}
      - {label: Ready-made (SSH), strategy: external, trained_on: ssh, values: [85, 94, "-"]}
      - {label: Calibrated (BCH), strategy: refit, trained_on: bch, values: ["-", 97, 90]}
      - {label: Calibrated (CHLA), strategy: refit, trained_on: chla, values: [91, "-", 90]}
      - {label: Calibrated (SSH), strategy: refit, trained_on: ssh, values: [91, 97, "-"]}
