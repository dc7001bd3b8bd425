name: MELD
source: >-
  Model for End-Stage Liver Disease. Kamath and others, Hepatology 2001, with the limits of Wiesner
  and others, Gastroenterology 2003.

inputs:
  creatinine: {concept: creatinine, take: max, unit: mg/dL}
  bilirubin: {concept: bilirubin, take: max, unit: mg/dL}
  inr: {concept: inr, take: max}
  # The rule is twice in the past week. Sessions are not counted here, so any will do.
  dialysis: {concept: dialysis, take: given, hours: 168, missing: 0}

points:
  meld: >-
    least(40, round(10 * (
      0.957 * ln(if(dialysis = 1, 4, least(4, greatest(1, creatinine))))
      + 0.378 * ln(greatest(1, bilirubin))
      + 1.120 * ln(greatest(1, inr))
      + 0.643
    )))
