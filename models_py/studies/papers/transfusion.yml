# Each run is an evaluation, and its keys are the options of `python -m models_py.evaluate`.
# The file format is in docs/studies.md.
title: Local, federated or central learning for transfusion?
citation: >-
  Schwinn et al., Predicting blood transfusion after ICU admission in five databases: A comparison
  of three machine learning paradigms. Digital Health, doi:10.1177/20552076261428383.

settings:
  task: study_transfusion
  models: [xgboost]
  holdout: true
  trim: 2
  max_missing: 0.8
  threshold: risk=0.5
  site_intercepts: false
  answer: false
quick:
  folds: 2
runs:
  local_and_central:
    strategies: [local, external, pooled, leave_one_out]
    analyses: [table_one, shift, effects]
  federated:
    strategies:
      [pooled, federated, federated_leave_one_out, federated_bagging, federated_bagging_leave_one_out]

departures:
  - >-
    As in the paper, the cohort looks ahead: a case is predicted 2 h before its first transfusion,
    controls get times drawn from the cases', and each site is thinned to 20% cases. AUPRC, PPV, F1
    and Brier score describe that sample, not a ward. For that, evaluate transfusion.
  - >-
    A case needs its 3 h of observation within the stay, so transfusions in the first 5 h are left
    out. The paper's Table 2 includes such early ones. Transfusions in theatre do not count.
  - >-
    The paper's 15 inputs are in a supplement that was not available. Those here are chosen from
    what its text names, and none is dropped for correlation.
  - >-
    The 2nd and 98th percentiles come from the training rows, where the paper took them from all
    rows. The rule of 20% completeness drops training rows only. Stays of unknown height or weight
    are kept.
  - >-
    A fifth of the patients is tested, and a fifth of the rest validates, against the paper's
    70/20/10. External models are tested on that fifth too.
  - >-
    The paper's text gives neither XGBoost's settings nor the threshold for F1. Wardhouse's defaults
    and a risk of 0.5 are used.
  - >-
    Feature effects are those of each site's own model, where the paper explained the central one.
    The times to transfusion in its Table 2 are not computed.
  - >-
    The paper does not say how its sites' trees are combined. Its 100 rounds of two local epochs are
    read as bagging, which federated_bagging runs on all sites, and
    federated_bagging_leave_one_out, for the external result, on all but the tested one. The other
    two federated strategies sum histograms instead.
  - >-
    As in the paper, a model of several sites has no intercept for each. Where their outcome rates
    differ, its risks are too high at one and too low at another. By default Wardhouse adds them.

databases:
  eicu: eICU
  mimic_iv: MIMIC-IV
  aumc: UMCdb
  hirid: HiRID
  uka: UKA (Augsburg)
published:
  - source: Table 1
    caption: the sample
    tested_on: [eicu, mimic_iv, aumc, hirid, uka]
    task: study_transfusion
    rows:
      - {label: "Patients (ours: stays)", metric: stays, values: ["26,999", "45,334", "15,771", "29,690", 2889]}
  - source: Discussion
    caption: AUPRC in internal validation
    tested_on: hirid
    task: study_transfusion
    model: xgboost
    metric: auprc
    rows:
      - {label: Local, strategy: local, values: [0.78]}
      - {label: Federated, strategy: federated_bagging, values: [0.63]}
quoted:
  - source: Table 2
    caption: hours from admission to the transfusion
    rows:
      - [Database, N, Mean (h), Median (h), IQR (h)]
      - [eICU, 4804, 48.6, 7.1, 1.4–39.7]
      - [MIMIC-IV, 9045, 56.3, 18.6, 7.0–52.0]
      - [UMCdb, 3209, 56.2, 15.0, 6.0–55.0]
      - [HiRID, 5938, 26.1, 9.3, 5.2–25.4]
      - [UKA, 574, 142.1, 35.5, 11.2–124.6]
  - source: Abstract and text on Figure 4
    caption: across the five databases
    rows:
      - [Measure, Local, Federated, Central]
      - ["AUPRC, internal", 0.69–0.96, 0.63–0.96, 0.73–0.95]
      - ["AUPRC, external", 0.37–0.90, 0.45–0.91, 0.61–0.89]
      - ["Mean AUPRC, external", 0.66, 0.74, 0.74]
      - ["Precision, internal", 0.68, 0.59, 0.73 ± 0.11]
      - ["Precision, external", 0.50, 0.56, 0.65 ± 0.24]
      - ["Brier score, both", "-", 0.28–0.29, "-"]
  - source: Methods
    caption: the federation
    rows:
      - [Rounds, Local epochs]
      - [100, 2]
