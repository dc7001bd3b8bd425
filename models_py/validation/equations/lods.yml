name: LODS
source: Logistic Organ Dysfunction System. Le Gall and others, JAMA 1996.
predicts: died_in_hospital

# What was not measured in the first day is taken to be normal, as in the paper.
missing: keep
inputs:
  gcs: {concept: gcs_unsedated, take: min}
  pulse_low: {concept: heart_rate, take: min, unit: /min}
  pulse_high: {concept: heart_rate, take: max, unit: /min}
  systolic_low: {concept: sbp, take: min, unit: mmHg}
  systolic_high: {concept: sbp, take: max, unit: mmHg}
  urea_nitrogen: {concept: bun, take: max, unit: mg/dL}
  creatinine: {concept: creatinine, take: max, unit: mg/dL}
  urine: {concept: urine, take: sum, unit: L}
  pf_ratio: {concept: pf_ratio_ventilated, take: min, unit: mmHg}
  white_low: {concept: wbc, take: min, unit: 10^9/L}
  white_high: {concept: wbc, take: max, unit: 10^9/L}
  platelets: {concept: platelets, take: min, unit: 10^9/L}
  bilirubin: {concept: bilirubin, take: max, unit: mg/dL}
  prothrombin_time: {concept: pt, take: max, unit: s}

# Each organ takes its highest.
points:
  brain: {of: gcs, below: 5, from: {6: 3, 9: 1, 14: 0}}
  circulation:
    - {of: [pulse_low, pulse_high], below: 5, from: {30: 0, 140: 1}}
    - {of: [systolic_low, systolic_high], below: 5, from: {40: 3, 70: 1, 90: 0, 240: 1, 270: 3}}
  kidney:
    - {of: urea_nitrogen, from: {17: 1, 28: 3, 56: 5}}
    - {of: creatinine, from: {1.2: 1, 1.6: 3}}
    - {of: urine, below: 5, from: {0.5: 3, 0.75: 0, 10: 3}}
  lung: {of: pf_ratio, below: 3, from: {150: 1}}
  blood:
    - {of: [white_low, white_high], below: 3, from: {1: 1, 2.5: 0, 50: 1}}
    - {of: platelets, below: 1, from: {50: 0}}
  liver:
    - {of: bilirubin, from: {2: 1}}
    # Over 3 s above the laboratory's standard, which is taken as 12 s.
    - {of: prothrombin_time, over: {15: 1}}

log_odds: -3.4043 + 0.4173 * points
