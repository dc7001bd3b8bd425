# Each run is an evaluation, and its keys are the options of `python -m models_py.evaluate`.
# The file format is in docs/studies.md.
title: Who returns to intensive care after discharge?
citation: >-
  Lim et al., Multicenter validation of a machine learning model to predict intensive care unit
  readmission within 48 hours after discharge. eClinicalMedicine 2025.

settings:
  models: {logistic: {}, random_forest: {}, cox: {discharge: censors}, iread: {}, mews: {}, news: {},
    swift: {}, apache_ii: {}, sptts: {}}
  strategies: [local, external]
  threshold: specificity=0.9
  answer: false
quick:
  missing_draws: 1
  trend_hours: 12
  holdout: true
  folds: 2
  threshold: none
runs:
  early:
    task: study_readmission_early
    analyses: [table_one, effects, robustness, subgroups, trend, survival]
    quick: {models: [logistic, iread, news, swift]}
  late:
    task: study_readmission_late
  overall:
    task: study_readmission_any

cautions:
  - text: >-
      In MIMIC-III the paper merges stays under 24 h apart. Here such a chain also gives one
      prediction, at its last discharge, which looks a day ahead. But the inputs are those of its
      last stay alone: hours in the unit are too few, hours before it too many, and SWIFT can be too
      low.
    tasks: [study_readmission_early, study_readmission_late, study_readmission_any]

departures:
  - >-
    As in the paper, those who leave hospital straight from the unit are kept, with no event. For
    discharges to a ward, evaluate readmission_iread. Stays with an unknown hospital outcome are
    left out, unless they were followed for long enough.
  - >-
    The paper's models were trained in Seoul (SNUH) on 2007 to 2018. Here each site trains in turn,
    and local models are cross-fitted by patient. So without SNUH only the clinical scores are
    comparable. With it, add test_from_year: 2019 to a copy for the internal validation.
  - >-
    The paper's list of 30 inputs and their limits is in a supplement that was not available. The
    inputs here are chosen from those its text names, summarised over the last 24 h, with no further
    elimination.
  - >-
    iREAD's network carries values forward, then uses the mean, as in the paper. LightGBM learns
    from the gaps, and the other models take the training median and an indicator.
  - >-
    iREAD's sizes and schedule are Wardhouse's, since the paper's are in its supplement. Its network
    is recalibrated before the two halves are averaged. SHAP values are those of the LightGBM half,
    and the analysis of missing inputs leaves iREAD out.
  - >-
    A return to any intensive care unit of the hospital counts, where the paper names the same unit.
    Death or a do-not-resuscitate order on the ward is an event in both, but few databases record
    such orders.
  - >-
    Each of the three outcomes gets its own models. The late outcome leaves out those with an early
    event.
  - >-
    Scores are computed from what was known at discharge, by Wardhouse's definitions. A score is
    left out at a site that does not report its inputs, and APACHE II has no chronic health points
    in MIMIC.
  - >-
    Calibration is measured at the real outcome rate. The paper corrected its curves for the
    imbalance, so its calibration errors are not comparable.
  - >-
    Models are not tuned, and are compared by paired intervals where the paper used a t-test.

databases:
  snuh: SNUH
  mimic_iii: MIMIC-III
  eicu: eICU
published:
  - source: Results
    caption: "stays, and those with the outcome"
    tested_on: [snuh, mimic_iii, eicu]
    metric: outcome_rate
    percent: true
    rows:
      - {label: Stays, task: study_readmission_any, metric: stays, values: ["70,842", "43,237", "90,271"]}
      - {label: "Early, %", task: study_readmission_early, values: [2.23, 2.23, 4.80]}
      - {label: "Overall, %", task: study_readmission_any, values: [9.34, 8.73, 9.83]}
  - source: Table 1
    caption: AUROC (95% CI) for early readmission of models trained at SNUH
    tested_on: [snuh, mimic_iii, eicu]
    task: study_readmission_early
    strategy: external
    trained_on: snuh
    rows:
      - {label: iREAD, model: iread, values: [0.771 (0.743–0.798), 0.726 (0.687–0.764), 0.686 (0.665–0.707)]}
      - {label: MEWS, model: mews, metric: points_auroc, values: [0.623 (0.590–0.655), 0.608 (0.565–0.650), 0.611 (0.591–0.632)]}
      - {label: NEWS, model: news, metric: points_auroc, values: [0.652 (0.619–0.685), 0.622 (0.581–0.663), 0.636 (0.616–0.656)]}
      - {label: SWIFT, model: swift, metric: points_auroc, values: [0.607 (0.576–0.638), 0.646 (0.603–0.689), 0.646 (0.625–0.666)]}
      - {label: APACHE-II, model: apache_ii, metric: points_auroc, values: [0.589 (0.554–0.625), 0.700 (0.662–0.738), 0.676 (0.657–0.695)]}
      - {label: LR, model: logistic, values: [0.656 (0.622–0.689), 0.696 (0.654–0.739), 0.650 (0.629–0.672)]}
      - {label: RF, model: random_forest, values: [0.739 (0.710–0.769), 0.607 (0.563–0.650), 0.626 (0.605–0.648)]}
      - {label: Cox, model: cox, values: [0.665 (0.633–0.697), 0.664 (0.625–0.703), 0.606 (0.584–0.628)]}
  - source: Table 1
    caption: AUROC (95% CI) for late readmission of models trained at SNUH
    tested_on: [snuh, mimic_iii, eicu]
    task: study_readmission_late
    strategy: external
    trained_on: snuh
    rows:
      - {label: iREAD, model: iread, values: [0.834 (0.821–0.846), 0.782 (0.760–0.804), 0.759 (0.742–0.776)]}
      - {label: MEWS, model: mews, metric: points_auroc, values: [0.633 (0.616–0.651), 0.577 (0.553–0.602), 0.591 (0.572–0.610)]}
      - {label: NEWS, model: news, metric: points_auroc, values: [0.662 (0.645–0.680), 0.586 (0.563–0.610), 0.627 (0.609–0.646)]}
      - {label: SWIFT, model: swift, metric: points_auroc, values: [0.700 (0.682–0.717), 0.680 (0.657–0.703), 0.666 (0.648–0.684)]}
      - {label: APACHE-II, model: apache_ii, metric: points_auroc, values: [0.642 (0.624–0.660), 0.679 (0.656–0.702), 0.691 (0.674–0.708)]}
      - {label: LR, model: logistic, values: [0.740 (0.721–0.758), 0.714 (0.689–0.740), 0.703 (0.683–0.723)]}
      - {label: RF, model: random_forest, values: [0.806 (0.792–0.821), 0.634 (0.608–0.660), 0.643 (0.624–0.663)]}
      - {label: Cox, model: cox, values: [0.699 (0.682–0.716), 0.684 (0.660–0.707), 0.651 (0.631–0.670)]}
  - source: Table 1
    caption: AUROC (95% CI) for overall readmission of models trained at SNUH
    tested_on: [snuh, mimic_iii, eicu]
    task: study_readmission_any
    strategy: external
    trained_on: snuh
    rows:
      - {label: iREAD, model: iread, values: [0.820 (0.808–0.832), 0.768 (0.748–0.787), 0.725 (0.712–0.739)]}
      - {label: MEWS, model: mews, metric: points_auroc, values: [0.631 (0.615–0.647), 0.586 (0.563–0.608), 0.601 (0.586–0.615)]}
      - {label: NEWS, model: news, metric: points_auroc, values: [0.661 (0.644–0.677), 0.596 (0.575–0.617), 0.632 (0.618–0.646)]}
      - {label: SWIFT, model: swift, metric: points_auroc, values: [0.680 (0.664–0.695), 0.672 (0.651–0.694), 0.656 (0.642–0.671)]}
      - {label: APACHE-II, model: apache_ii, metric: points_auroc, values: [0.632 (0.615–0.648), 0.685 (0.665–0.706), 0.684 (0.670–0.697)]}
      - {label: LR, model: logistic, values: [0.722 (0.706–0.738), 0.709 (0.687–0.732), 0.678 (0.664–0.692)]}
      - {label: RF, model: random_forest, values: [0.792 (0.779–0.806), 0.627 (0.604–0.651), 0.636 (0.621–0.650)]}
      - {label: Cox, model: cox, values: [0.692 (0.677–0.708), 0.679 (0.658–0.700), 0.630 (0.616–0.644)]}
quoted:
  - source: Text on Figure 3
    caption: iREAD's expected calibration error
    rows:
      - [SNUH, MIMIC-III, eICU]
      - [0.047, 0.045, 0.029]
  - source: Text on Figure 5
    caption: readmitted among those above the threshold for 99% specificity at SNUH
    rows:
      - [iREAD, "NEWS, SWIFT and APACHE-II"]
      - [over 40%, about 10%]
