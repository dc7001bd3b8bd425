# Each run is an evaluation, and its keys are the options of `python -m models_py.evaluate`.
# The file format is in docs/studies.md.
title: Does training at several hospitals help at a new one?
citation: >-
  Rockenschaub et al., The Impact of Multi-Institution Datasets on the Generalizability of Machine
  Learning Prediction Models in the ICU. Crit Care Med 2024, doi:10.1097/CCM.0000000000006359.

settings:
  models: [logistic, xgboost]
  strategies: [local, external, pooled, leave_one_out]
  holdout: true
  repeats: 5
  tune: random
  trials: 10
  threshold: youden
  site_intercepts: false
  answer: false
quick:
  folds: 2
  threshold: none
runs:
  mortality:
    task: study_multi_mortality
    analyses: [table_one]
  aki:
    task: study_multi_aki
    quick: {strategies: [local, external]}
  sepsis:
    task: study_multi_sepsis
    quick: {strategies: [local, external]}
  mortality_gru:
    task: study_multi_mortality
    models: [gru]
    strategies: [local, external, pooled, leave_one_out, coral, vrex, fishr, mldg, group_dro]
    quick: {strategies: [leave_one_out, coral, vrex, fishr, mldg, group_dro]}
  aki_gru:
    task: study_multi_aki
    models: [gru]
    strategies: [local, external, pooled, leave_one_out, coral, vrex, fishr, mldg, group_dro]
    quick: {strategies: [local, external]}
  sepsis_gru:
    task: study_multi_sepsis
    models: [gru]
    strategies: [local, external, pooled, leave_one_out, coral, vrex, fishr, mldg, group_dro]
    quick: {strategies: [local, external]}
  mortality_other_networks:
    task: study_multi_mortality
    models: [tcn, transformer]
    quick: {strategies: [local]}
  aki_other_networks:
    task: study_multi_aki
    models: [tcn, transformer]
    quick: {strategies: [local]}
  sepsis_other_networks:
    task: study_multi_sepsis
    models: [tcn, transformer]
    quick: {strategies: [local]}

cautions:
  - text: >-
      Kidney injury here is not the paper's outcome, so neither its rate nor its AUROC compares.
      Both are KDIGO stage 1 by creatinine or urine, without dialysis. But YAIB, whose cohorts
      follow this protocol, adds up hourly urine rates where KDIGO takes their mean, and so finds
      fewer cases: 28 against 43 here, among 58 stays of the MIMIC-IV demo.
    tasks: [study_multi_aki]
  - text: >-
      Sepsis is the paper's rise in SOFA, but from Wardhouse's SOFA and suspicion. They pick different
      patients and hours, so a difference in rate or AUROC can come from the label alone.
    tasks: [study_multi_sepsis]
  - text: >-
      The paper's signed-rank tests across splits are not made: the five splits share patients, and
      with five that test can never find a difference. The reports give each method's gain over plain
      pooling with a paired interval instead.

departures:
  - >-
    As in the paper, the cohorts look ahead: they are chosen by the whole stay's length, gaps and
    onset, and hours after an onset are labelled positive. Their figures do not tell how a model
    would do at the bedside. For that, evaluate mortality_24h, aki_6h and sepsis_6h.
  - >-
    The published figures are of the GRU. Logistic regression and XGBoost get each input's last
    value, and are not set beside them. Urine is the sum so far.
  - >-
    The networks' sizes, their search space and the five methods' weights are Wardhouse's, since the
    paper's are in its supplement. Training stops after at most 100 epochs, against 1,000, and waits
    fewer than the paper's ten for an improvement.
  - >-
    The five methods take plain pooling's batches, in which a site counts by its size, and a weight
    is searched after the network's other settings.
  - >-
    Splits are by patient, where the paper's were by stay. Each fit is tuned on its own validation
    rows by AUROC, where the paper chose once by the mean validation loss.
  - >-
    Concepts, limits and onsets are Wardhouse's, not ricu's. Laboratory values count from when their
    result came back. Predictions start at the end of the first hour.
  - >-
    The paper's supplement was not available. Baseline creatinine is taken as the last value before
    the admission, or else the first after it, and alerts use Youden's threshold.
  - >-
    Hospitals that do not report antibiotics, and stays with neither creatinine nor urine, are left
    out of the task that needs them. The rule on hospitals without a case applies to every site.
  - >-
    Networks are recalibrated by isotonic regression on validation rows, as in the paper. Logistic
    regression and XGBoost keep their own risks.
  - >-
    As in the paper, a model of several sites has no intercept for each. Where their outcome rates
    differ, its risks are too high at one and too low at another. By default Wardhouse adds them.

databases:
  aumc: AUMCdb
  hirid: HiRID
  eicu: eICU
  mimic_iv: MIMIC-IV
published:
  - source: Table 1
    caption: included stays
    tested_on: [aumc, hirid, eicu, mimic_iv]
    metric: stays
    rows:
      - {label: Mortality, task: study_multi_mortality, values: ["10,535", "12,859", "113,382", "52,045"]}
      - {label: Kidney injury, task: study_multi_aki, values: ["20,290", "31,772", "164,791", "66,032"]}
      - {label: Sepsis, task: study_multi_sepsis, values: ["18,184", "29,894", "123,864", "67,056"]}
  - source: Table 1
    caption: "stays with the outcome, %"
    tested_on: [aumc, hirid, eicu, mimic_iv]
    metric: outcome_rate
    percent: true
    rows:
      - {label: Mortality, task: study_multi_mortality, values: [15.8, 8.2, 5.5, 7.3]}
      - {label: Kidney injury, task: study_multi_aki, values: [18.6, 23.2, 37.9, 41.7]}
      - {label: Sepsis, task: study_multi_sepsis, values: [4.2, 6.6, 4.7, 5.6]}
  - source: Text on Figures 2 to 4
    caption: AUROC ± SE of a local GRU
    tested_on: [aumc, hirid, eicu, mimic_iv]
    model: gru
    strategy: local
    rows:
      - {label: Mortality, task: study_multi_mortality, values: ["-", 0.842 ± 0.009, "-", 0.861 ± 0.002]}
      - {label: Kidney injury, task: study_multi_aki, values: [0.885 ± 0.004, 0.826 ± 0.003, "-", "-"]}
      - {label: Sepsis, task: study_multi_sepsis, values: ["-", "-", 0.741 ± 0.002, 0.816 ± 0.004]}
  - source: Table 2
    caption: AUROC ± SE for mortality of a GRU trained on the other three
    tested_on: [aumc, hirid, eicu, mimic_iv]
    task: study_multi_mortality
    model: gru
    trained_on: others
    rows:
      - {label: Pooled (n–1), strategy: leave_one_out, values: [0.819 ± 0.005, 0.791 ± 0.006, 0.827 ± 0.004, 0.833 ± 0.002]}
      - {label: CORAL, strategy: coral, values: [0.816 ± 0.006, 0.785 ± 0.011, 0.828 ± 0.002, 0.835 ± 0.004]}
      - {label: VREx, strategy: vrex, values: [0.822 ± 0.005, 0.791 ± 0.007, 0.818 ± 0.002, 0.824 ± 0.003]}
      - {label: Fishr, strategy: fishr, values: [0.803 ± 0.009, 0.679 ± 0.006, 0.803 ± 0.003, 0.690 ± 0.029]}
      - {label: MLDG, strategy: mldg, values: [0.825 ± 0.003, 0.801 ± 0.003, 0.820 ± 0.003, 0.837 ± 0.001]}
      - {label: GroupDRO, strategy: group_dro, values: [0.823 ± 0.007, 0.801 ± 0.008, 0.826 ± 0.002, 0.848 ± 0.002]}
  - source: Table 2
    caption: AUROC ± SE for kidney injury of a GRU trained on the other three
    tested_on: [aumc, hirid, eicu, mimic_iv]
    task: study_multi_aki
    model: gru
    trained_on: others
    rows:
      - {label: Pooled (n–1), strategy: leave_one_out, values: [0.856 ± 0.004, 0.683 ± 0.008, 0.804 ± 0.002, 0.835 ± 0.001]}
      - {label: CORAL, strategy: coral, values: [0.851 ± 0.003, 0.713 ± 0.003, 0.723 ± 0.018, 0.822 ± 0.003]}
      - {label: VREx, strategy: vrex, values: [0.802 ± 0.003, 0.754 ± 0.002, 0.656 ± 0.001, 0.746 ± 0.003]}
      - {label: Fishr, strategy: fishr, values: [0.699 ± 0.016, 0.730 ± 0.003, 0.636 ± 0.011, 0.696 ± 0.016]}
      - {label: MLDG, strategy: mldg, values: [0.840 ± 0.006, 0.682 ± 0.011, 0.743 ± 0.017, 0.825 ± 0.003]}
      - {label: GroupDRO, strategy: group_dro, values: [0.856 ± 0.004, 0.686 ± 0.002, 0.815 ± 0.001, 0.833 ± 0.001]}
  - source: Table 2
    caption: AUROC ± SE for sepsis of a GRU trained on the other three
    tested_on: [aumc, hirid, eicu, mimic_iv]
    task: study_multi_sepsis
    model: gru
    trained_on: others
    rows:
      - {label: Pooled (n–1), strategy: leave_one_out, values: [0.742 ± 0.009, 0.746 ± 0.003, 0.711 ± 0.003, 0.787 ± 0.004]}
      - {label: CORAL, strategy: coral, values: [0.738 ± 0.004, 0.744 ± 0.003, 0.712 ± 0.004, 0.783 ± 0.003]}
      - {label: VREx, strategy: vrex, values: [0.674 ± 0.008, 0.688 ± 0.006, 0.672 ± 0.004, 0.728 ± 0.004]}
      - {label: Fishr, strategy: fishr, values: [0.562 ± 0.026, 0.616 ± 0.018, 0.596 ± 0.013, 0.584 ± 0.033]}
      - {label: MLDG, strategy: mldg, values: [0.731 ± 0.008, 0.726 ± 0.005, 0.711 ± 0.004, 0.778 ± 0.004]}
      - {label: GroupDRO, strategy: group_dro, values: [0.728 ± 0.009, 0.734 ± 0.003, 0.714 ± 0.002, 0.785 ± 0.004]}
quoted:
  - source: Abstract
    caption: "AUROC at the training hospital, which differs from the ranges in the text"
    rows:
      - [Mortality, Kidney injury, Sepsis]
      - [0.838–0.869, 0.823–0.866, 0.749–0.824]
