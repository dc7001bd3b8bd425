# The challenge has no level of consciousness, so the warehouse's own `news` is unknown there.
name: NEWS without consciousness
source: National Early Warning Score, Royal College of Physicians 2012, less one of its seven parts.

missing: keep
inputs:
  breaths: {concept: respiratory_rate, unit: /min}
  saturation: {concept: spo2, unit: "%"}
  inspired_oxygen: {concept: fio2, unit: "%"}
  temperature: {concept: temperature, unit: degC}
  systolic: {concept: sbp, unit: mmHg}
  pulse: {concept: heart_rate, unit: /min}

points:
  respiratory rate: {of: breaths, below: 3, over: {8: 1, 11: 0, 20: 2}, from: {25: 3}}
  saturation: {of: saturation, below: 3, over: {91: 2, 93: 1, 95: 0}}
  oxygen: {of: inspired_oxygen, over: {21: 2}}
  temperature: {of: temperature, below: 3, over: {35: 1, 36: 0, 38: 1, 39: 2}}
  systolic pressure: {of: systolic, below: 3, over: {90: 2, 100: 1, 110: 0}, from: {220: 3}}
  heart rate: {of: pulse, below: 3, over: {40: 1, 50: 0, 90: 1, 110: 2, 130: 3}}
