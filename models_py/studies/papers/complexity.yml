# Each run is an evaluation, and its keys are the options of `python -m models_py.evaluate`.
# The file format is in docs/studies.md.
title: Do simpler models transfer better?
citation: >-
  Bohlen et al., Toward generalizable and interpretable machine learning models in healthcare:
  Insights from ICU outcome predictions. Health Care Manag Sci 2026, doi:10.1007/s10729-026-09760-y.

settings:
  models: [logistic, tree, ebm, igann, xgboost, mlp]
  strategies: [local, external, pooled]
  five_by_five: true
  tune: grid
  impute: knn
  indicators: false
  scale: true
  max_missing: 0.5
  site_intercepts: false
  answer: false
  curve_sizes: [250, 500, 750, 1000, 1250, 1500, 2000, 2500, 3000, 4250, 6000, 8500, 12000, 16000]
  curve_repeats: 5
  curve_external_patients: 1000000
quick:
  models: [logistic, tree, xgboost]
  strategies: [local, external]
  folds: 2
  curve_sizes: [50, 100, 4000]
  curve_repeats: 1
  curve_external_patients: 4000
runs:
  mortality:
    task: study_complexity_mortality
    analyses: [table_one, shift]
  long_stay:
    task: study_complexity_long_stay
  readmission:
    task: study_complexity_readmission
  # Break-even and feature effects, for one model of each complexity.
  mortality_in_depth:
    task: study_complexity_mortality
    models: [logistic, ebm, xgboost]
    strategies: [local, external]
    five_by_five: false
    holdout: true
    tune: none
    analyses: [learning_curve, effects, nurses, shift]
    hull_features: [fio2_mean_24h, albumin_mean_24h]
    wards: 202
    acuity_model: xgboost
    quick:
      models: [logistic, xgboost]
      analyses: [learning_curve, effects, nurses]
      wards: 5
      nurses: 3
  long_stay_in_depth:
    task: study_complexity_long_stay
    models: [logistic, ebm, xgboost]
    strategies: [local, external]
    five_by_five: false
    holdout: true
    tune: none
    analyses: [learning_curve, effects]
    quick: {models: logistic, analyses: learning_curve}
  readmission_in_depth:
    task: study_complexity_readmission
    models: [logistic, ebm, xgboost]
    strategies: [local, external]
    five_by_five: false
    holdout: true
    tune: none
    analyses: [learning_curve, effects]
    quick: {models: logistic, analyses: learning_curve}

cautions:
  - text: >-
      Readmission leaves out only deaths in the unit, as in the paper, so step-down stays and those
      who go straight home are in. The paper does not say what a return is. Here it is a later stay
      of the same hospital admission, in any unit, and not a direct move. A death on the ward counts
      as no return. For the bedside, evaluate readmission_72h.
    tasks: [study_complexity_readmission]
  - text: >-
      The paper tests its ranks by Friedman's and Nemenyi's tests, which are not valid here: the
      five-by-five models share one test set. In simulations with equally good models, they found a
      difference in about 9 runs of 10. The reports give the ranks without a test. Whether two models
      differ is in differences.csv.
    quoted: [Table 10, Table 11]

departures:
  - >-
    Table 6 gives haemoglobin a floor of 10 g/dL. That cannot be right beside the paper's means of
    10.47 (SD 2.02) and, before discharge, 9.89, so no floor is applied. Its other limits are.
  - >-
    Wardhouse's own plausibility limits apply first, and some are narrower than Table 6's.
    Laboratory values count from when their result came back.
  - >-
    Prothrombin time is the INR, as in Table 6. Blood gases are of any specimen. The Glasgow Coma
    Scale follows Wardhouse's rule for intubated patients.
  - >-
    Mortality and length of stay are predicted for those alive and in the unit at 24 h. The paper
    does not say what it did with shorter stays.
  - >-
    Stays that lack over half of the features are dropped from the training rows only. The paper
    dropped them from the test rows too.
  - >-
    Splits are by patient, and are not stratified. The neighbours for imputation are drawn from up
    to 10,000 training rows.
  - >-
    Each of the five models is tuned on its own training rows, where the paper tuned once for all
    five. The grids are Table 9's, less the combinations that no solver fits.
  - >-
    Learning curves, feature effects and the nurse assignment use untuned models and one hold-out.
    Curves are drawn at every site, over 14 sizes in patients where the paper took every 250 stays.
  - >-
    Ranks are taken for each pair of training and test site. The paper gives one rank for both
    directions.
  - >-
    The paper's model-specific loss is against the same model's local result, but the text available
    does not say at which site. The reports give both: against local, and against itself at home.
    Their ranks are by AUROC, as the comparative loss does; ranks by the other two losses are in
    tests.csv.
  - >-
    Feature effects are drawn for logistic regression, EBM and XGBoost only. The paper also names
    the tree, IGANN and the MLP; add them to a copy.
  - >-
    As in the paper, a model of several sites has no intercept for each. Where their outcome rates
    differ, its risks are too high at one and too low at another. By default Wardhouse adds them.

databases:
  euh: EUH (Dresden)
  mimic_iv: MIMIC-IV
published:
  - source: Table 2
    caption: "outcome rates, %"
    tested_on: [euh, mimic_iv]
    metric: outcome_rate
    percent: true
    rows:
      - {label: Mortality, task: study_complexity_mortality, values: [5.70, 7.30]}
      - {label: Length of stay, task: study_complexity_long_stay, values: [9.2, 14.30]}
      - {label: Readmission, task: study_complexity_readmission, values: [7.80, 6.50]}
  - source: Text on Table 3
    caption: AUROC × 100 of local models
    tested_on: [euh, mimic_iv]
    strategy: local
    percent: true
    rows:
      - {label: XGB for mortality, task: study_complexity_mortality, model: xgboost, values: [89.73, 88.53]}
      - {label: EBM for mortality, task: study_complexity_mortality, model: ebm, values: [89.27, 87.62]}
      - {label: EBM for length of stay, task: study_complexity_long_stay, model: ebm, values: [73.72, "-"]}
      - {label: XGB for length of stay, task: study_complexity_long_stay, model: xgboost, values: ["-", 78.39]}
      - {label: EBM for readmission, task: study_complexity_readmission, model: ebm, values: [64.20, "-"]}
      - {label: XGB for readmission, task: study_complexity_readmission, model: xgboost, values: ["-", 64.59]}
  - source: Table 12
    caption: AUROC × 100 ± SD for mortality of models trained on both
    tested_on: [euh, mimic_iv]
    task: study_complexity_mortality
    strategy: pooled
    percent: true
    rows:
      - {label: LR, model: logistic, values: [83.81 ± 0.94, 85.69 ± 0.33]}
      - {label: DT, model: tree, values: [80.79 ± 1.12, 82.01 ± 0.64]}
      - {label: IGANN, model: igann, values: [86.78 ± 0.71, 87.06 ± 0.30]}
      - {label: EBM, model: ebm, values: [88.05 ± 0.64, 87.25 ± 0.28]}
      - {label: XGB, model: xgboost, values: [88.06 ± 0.69, 88.40 ± 0.33]}
      - {label: MLP, model: mlp, values: [85.42 ± 1.00, 86.55 ± 0.57]}
  - source: Table 12
    caption: AUROC × 100 ± SD for length of stay of models trained on both
    tested_on: [euh, mimic_iv]
    task: study_complexity_long_stay
    strategy: pooled
    percent: true
    rows:
      - {label: LR, model: logistic, values: [66.41 ± 0.36, 76.24 ± 0.43]}
      - {label: DT, model: tree, values: [65.13 ± 1.59, 74.26 ± 0.63]}
      - {label: IGANN, model: igann, values: [68.78 ± 0.62, 77.11 ± 0.39]}
      - {label: EBM, model: ebm, values: [68.61 ± 0.82, 77.12 ± 0.33]}
      - {label: XGB, model: xgboost, values: [70.85 ± 0.59, 78.38 ± 0.37]}
      - {label: MLP, model: mlp, values: [68.80 ± 0.79, 77.28 ± 0.35]}
  - source: Table 12
    caption: AUROC × 100 ± SD for readmission of models trained on both
    tested_on: [euh, mimic_iv]
    task: study_complexity_readmission
    strategy: pooled
    percent: true
    rows:
      - {label: LR, model: logistic, values: [60.36 ± 0.56, 62.40 ± 0.65]}
      - {label: DT, model: tree, values: [56.54 ± 0.99, 59.25 ± 0.72]}
      - {label: IGANN, model: igann, values: [63.10 ± 0.85, 62.84 ± 0.56]}
      - {label: EBM, model: ebm, values: [62.69 ± 0.71, 63.53 ± 0.46]}
      - {label: XGB, model: xgboost, values: [62.37 ± 0.92, 64.12 ± 0.51]}
      - {label: MLP, model: mlp, values: [58.90 ± 1.47, 59.00 ± 1.14]}
quoted:
  - source: Text on Table 3
    caption: "least and greatest model-specific loss, in AUROC points"
    rows:
      - [Task, From EUH to MIMIC-IV, From MIMIC-IV to EUH]
      - [Mortality, 6.45 (LR) to 11.5 (MLP), 6.14 (LR) to 10.15 (MLP)]
      - [Length of stay, 0.8 (LR) to 8.93 (MLP), 15.03 (LR) to 20.1 (XGB)]
      - [Readmission, 1.15 (DT) to 9.56 (MLP), 4.26 (LR) to 9.17 (XGB)]
  - source: Table 10
    caption: mean rank by comparative loss (1 is best)
    rows:
      - [Task, LR, DT, EBM, IGANN, XGB, MLP]
      - [Mortality, 2.94, 5.48, 1.00, 3.20, 2.86, 5.52]
      - [Length of Stay, 1.34, 4.60, 2.20, 2.76, 4.28, 5.82]
      - [Readmission, 1.68, 5.18, 2.28, 2.86, 3.24, 5.76]
  - source: Table 11
    caption: mean rank by model-specific loss (1 is best)
    rows:
      - [Task, LR, DT, EBM, IGANN, XGB, MLP]
      - [Mortality, 1.46, 3.88, 2.12, 3.54, 4.66, 5.34]
      - [Length of Stay, 1.24, 2.50, 3.06, 3.58, 5.14, 5.48]
      - [Readmission, 1.42, 3.42, 3.98, 3.10, 4.52, 4.56]
  - source: Figures 6, 15 and 16
    caption: EUH samples from which local training beats adding MIMIC-IV
    rows:
      - [Task, LR, EBM, XGB]
      - [Mortality, 500, 1250, 4250]
      - [Length of stay, 250, 500, 4500]
      - [Readmission, 2250, 2500, 8500]
  - source: Tables 7 and 8
    caption: test points inside the other site's convex hull
    rows:
      - [Space, MIMIC-IV in EUH, EUH in MIMIC-IV]
      - [FiO2 and albumin, 99.61%, 90.25%]
      - [Two principal components, 99.96%, 99.35%]
  - source: Table 14
    caption: mean regret of the nurse assignment at EUH
    rows:
      - [The model's AUROC × 100, 3 nurses, 5 nurses, 7 nurses]
      - [89.27, 0, 0, 0]
      - [89.02, 0.087 (±0.081), 0.041 (±0.032), 0.025 (±0.015)]
      - [86.60, 0.210 (±0.180), 0.098 (±0.054), 0.046 (±0.032)]
      - [81.56, 0.224 (±0.152), 0.130 (±0.091), 0.073 (±0.048)]
      - [79.55, 0.269 (±0.223), 0.146 (±0.084), 0.084 (±0.060)]
      - [79.36, 0.278 (±0.180), 0.141 (±0.091), 0.073 (±0.049)]
