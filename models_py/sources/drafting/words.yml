# The words around the concepts' names, which are in names.csv. There, a name that starts with ?
# is never a sure match, and one that starts with ! counts only as the whole name. Case, accents and
# the usual spelling differences are ignored in both files.

# Each word on the right is read as the one on the left.
same:
  systolic: sys syst systol systolisch systolische systolischer systolique
  diastolic: dia dias diast diastol diastolisch diastolische diastolischer diastolique
  mean: mittel mittlerer mittlere gemiddeld gemiddelde gem moyenne moy
  bp: abp nibp nbp ibp blutdruck bloeddruk tensie
  arterial: a art arteriell arterielle arterieller arterieel
  venous: v ven venös venöse veneus veneuze veineux veineuse
  pressure: druck druk pression
  gas: bga abg vbg astrup blutgas bloedgas gds gazométrie
  blood: blut bloed sang sanguin sanguine
  urine: urin harn urinary urinaire
  total: tot totaal totale gesamt ges
  free: frei freies vrij libre
  direct: direkt directe
  ionized: ionised ion ionisiert ionisiertes geïoniseerd ionisé
  absolute: abs absolut absoluut absolu
  set: setting settings soll eingestellt eingestellte einstellung ingesteld ingestelde instelling réglé réglée réglage
  spontaneous: spont spontan spontaan spontane
  o2: oxygen sauerstoff zuurstof oxygène
  saturation: sat sättigung saturatie
  temperature: temp temperatuur
  bedside: poct
  cell: cells
  ca: ca2

# Words that change nothing, for the categories or concepts in `for`.
neutral:
  - for: any
    words: value values result measured measurement observed obs monitor monitored score scale level
      the of in by de du des en van im der wert messwert gemessen messung ist waarde gemeten
      meting valeur mesure mesurée patient
  - for: blood_gas chemistry haematology coagulation
    words: blood vollblut serum lab labor laboratory count sérique edta quantitative automated anzahl aantal
  - for: blood_gas chemistry coagulation  # plasma haemoglobin is another test
    words: plasma plasmatique citrat
  - for: crp troponin_t troponin_i
    words: hs high sensitivity sensitive
  - for: wbc
    words: total
  - for: ldl bicarbonate_gas base_excess
    words: calculated
  - for: ph po2 pco2 base_excess lactate ionized_calcium methemoglobin carboxyhemoglobin glucose so2
      bicarbonate_gas total_co2 sodium_gas potassium_gas chloride_gas hemoglobin_gas hematocrit_gas
    words: gas arterial venous whole
  - for: pao2 paco2 sao2
    words: gas
  - for: sbp dbp map
    words: bp arterial blood pressure non invasive noninvasive invasiv nicht niet invasief cuff manual
      manuell left right line systemic tension
  - for: temperature
    words: oral rectal rektal rectaal axillary axillär axillair oksel tympanic ear ohr oor bladder
      blase blaas esophageal ösophageal blood central zentral centraal kern core
  - for: heart_rate
    words: ecg ekg
  - for: cardiac_output cardiac_index
    words: thermodilution continuous picco
  - for: peep fio2 pressure_support oxygen_flow
    words: set ventilator vent
  - for: tidal_volume minute_volume
    words: exp expired exhaled expiratory exspiratorisch expiratoir
  - for: weight height
    words: admission admit daily actual aufnahme aktuell opname actueel
  - for: drug fluid
    words: iv infusion inj injection drip rate dose perfusor spritzenpumpe pomp pse hcl

# Words that make a name something else, unless they are neutral or part of the concept's name.
veto: urine csf cerebrospinal liquor lcr pleural pleura pleuravocht ascites ascitesvocht peritoneal
  fluid vocht liquide punktat drain drainage drainvocht dialysate dialysat dialysaat stool stuhl
  faeces selles sputum gastric maag joint synovial marrow cord fetal alarm alarms limit limits grenze
  alarmgrenze grens alarme limite high low upper lower set target goal ziel zielwert streef doel
  cible ordered desired apache saps sofa predicted ideal birth skin haut huid cutanée room ambient
  ratio quotient clearance klaring clairance antibody antibodies antigen comment site location source
  method mode type change delta loss flush lock ophthalmic topical cream ointment drops nasal
  inhaled neb salbe zalf creme oogdruppels oogzalf augentropfen collyre

# These are reported both as a share and as a count, and the values alone do not tell which.
need_a_stated_unit: reticulocytes monocytes eosinophils basophils bands

# Units that are believed when stated but never guessed, except for the concepts named.
never_guessed: {mbar: "", cmh2o: cvp abdominal_pressure icp}

# Names and LOINC codes of the whole urea molecule, which weighs 2.14 times its nitrogen.
urea: urea harnstoff ureum urée urémie 22664 3091
nitrogen: nitrogen n bun stickstoff
