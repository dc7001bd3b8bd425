name: OASIS
source: Oxford Acute Severity of Illness Score. Johnson, Kramer and Clifford, Crit Care Med 2013.
predicts: died_in_hospital

# What was not measured in the first day scores nothing.
missing: keep
inputs:
  hours_before: {static: hours_before_unit}
  age: {static: age, missing: no_score}
  gcs: {concept: gcs_unsedated, take: min}
  pulse_low: {concept: heart_rate, take: min, unit: /min}
  pulse_high: {concept: heart_rate, take: max, unit: /min}
  pressure_low: {concept: map, take: min, unit: mmHg}
  pressure_high: {concept: map, take: max, unit: mmHg}
  breaths_low: {concept: respiratory_rate, take: min, unit: /min}
  breaths_high: {concept: respiratory_rate, take: max, unit: /min}
  temperature_low: {concept: temperature, take: min, unit: degC}
  temperature_high: {concept: temperature, take: max, unit: degC}
  urine: {concept: urine, take: sum, unit: mL}
  ventilated: {concept: invasive_ventilation, take: given}
  # Where a site does not say which stays follow elective surgery, an elective admission counts.
  elective_surgery: {concept: elective_surgery, take: max, hours: 720, optional: true}
  admission: {static: admission_type, optional: true}

points:
  time before the unit: {of: hours_before, below: 5, from: {0.17: 3, 4.95: 0, 24: 2, 311.8: 1}}
  age: {of: age, from: {24: 3, 54: 6, 78: 9, 90: 7}}
  coma: {of: gcs, below: 10, from: {8: 4, 14: 3, 15: 0}}
  heart rate: {of: [pulse_low, pulse_high], below: 4, from: {33: 0, 89: 1, 107: 3}, over: {125: 6}}
  mean pressure:
    of: [pressure_low, pressure_high]
    below: 4
    from: {20.65: 3, 51: 2, 61.33: 0}
    over: {143.44: 3}
  respiratory rate:
    of: [breaths_low, breaths_high]
    below: 10
    from: {6: 1, 13: 0}
    over: {22: 1, 30: 6, 44: 9}
  temperature:
    of: [temperature_low, temperature_high]
    below: 3
    from: {33.22: 4, 35.94: 2, 36.4: 0, 36.89: 2}
    over: {39.88: 6}
  urine: {of: urine, below: 10, from: {671.09: 5, 1427: 1}, over: {2544.14: 0, 6896.8: 8}}
  ventilation: 9 * ventilated
  not after elective surgery: if(coalesce(elective_surgery = 1, admission = 'elective'), 0, 6)

log_odds: -6.1746 + 0.1275 * points
