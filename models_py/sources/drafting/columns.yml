# What columns are called, for each part that they can play. Of two columns, the one that is named
# earlier is taken. A name that starts with ? is never a sure match.
roles:
  stay_id: stay id|icu stay id|icu id|stay|unit stay id|patient unit stay id|aufenthalt|aufenthalt id|aufenthaltsnummer|its aufenthalt|ic opname id|ic opnamenummer|verblijf id|séjour|id séjour|numéro séjour|record id
  admission_id: admission id|hadm id|hospitalization id|encounter id|encounter|enc id|visit id|case id|csn|fall|fall id|fallnummer|fall nr|opnamenummer|opname id|nda|iep
  patient_id: patient id|patient|subject id|person id|unique pid|pat id|pid|mrn|patient nr|patient number|patientennummer|patienten id|pat nr|patiëntnummer|id patient|ipp
  any_id: id
  start: icu admission|icu admission time|icu admit|icu admit time|icu in|icu intime|icu start|intime|unit admission|aufnahme its|its aufnahme|ic opname|entrée réa|admitted|admitted at|admission|admission time|admission date|admission datetime|admit|admit time|admit date|arrival|arrival time|aufnahme|aufnahmezeit|aufnahmedatum|aufnahmezeitpunkt|opname|opnamedatum|opnametijd|entrée|date entrée|date admission|start|start time|in
  end: icu discharge|icu discharge time|icu out|icu outtime|icu end|outtime|unit discharge|entlassung its|its entlassung|ic ontslag|sortie réa|discharged|discharged at|discharge|discharge time|discharge date|discharge datetime|departure|entlassung|entlassungszeit|entlassungsdatum|entlassdatum|ontslag|ontslagdatum|ontslagtijd|sortie|date sortie|end|end time|out
  length: icu los|los icu|icu length of stay|los|length of stay|verweildauer|liegedauer|ligduur|durée séjour|unit discharge offset|icu discharge offset
  hospital_admission: hospital admission|hospital admission time|hospital admit time|aufnahme krankenhaus|krankenhausaufnahme|ziekenhuisopname|entrée hôpital
  hospital_discharge: hospital discharge|hospital discharge time|entlassung krankenhaus|krankenhausentlassung|ziekenhuisontslag|sortie hôpital
  death: death time|time of death|death datetime|died at|todeszeitpunkt|sterbezeitpunkt|tijdstip overlijden|?date of death|?death date|?dod|?sterbedatum|?overlijdensdatum|?date décès
  age: age|age years|age at admission|admission age|alter|alter jahre|leeftijd
  birth_date: birth date|date of birth|dob|geburtsdatum|geboortedatum|date naissance|date de naissance
  sex: sex|gender|sex category|geschlecht|geslacht|sexe
  died_in_unit: died in unit|died in icu|died icu|icu died|icu death|death icu|icu mortality|unit discharge status|icu discharge status|icu outcome|verstorben its|its verstorben|ic overleden|overleden ic|décès réa|?died|?dead|?death|?deceased|?mortality|?outcome|?status|?discharge status|?verstorben|?entlassungsart|?overleden|?décès|?décédé
  died_in_hospital: died in hospital|in hospital death|hospital death|hospital mortality|in hospital mortality|hospital expire flag|hospital discharge status|verstorben krankenhaus|overleden ziekenhuis|décès hôpital
  hospital_id: hospital id|hospital|krankenhaus|ziekenhuis|hôpital
  region: region|regio
  time: sample time|sampled at|collected|collected at|collection time|collect time|draw time|drawn|drawn at|taken|taken at|abnahme|abnahmezeit|entnahme|afname|afnametijd|prélèvement|date prélèvement|chart time|charted at|measured at|observed at|recorded at|recorded time|event time|admin time|start|start time|started|started at|beginn|begin|starttijd|début|timestamp|date time|datetime|zeitpunkt|zeitstempel|messzeit|tijdstip|datumtijd|date heure|horodatage|time|zeit|tijd|date|datum|offset|t
  result_time: result time|resulted|resulted at|reported|reported at|report time|verified at|store time|befund|befundzeit|freigabe|uitslagtijd|autorisatie|date résultat|date validation
  stop: end|end time|ended|ended at|stop|stop time|stopped|stopped at|ende|einde|eindtijd|stoptijd|fin
  drug: drug|drug name|medication|medication name|med name|med category|treatment|therapy|medikament|wirkstoff|maßnahme|therapie|medicatie|medicijn|geneesmiddel|médicament|traitement
  code: code|item id|test code|lab code|parameter id|variable id|test id|kürzel|loinc|loinc code
  label: analyte|parameter|parameter name|variable|variable name|test|test name|lab name|lab test|lab|item|item name|label|measurement|measure|observation|component|component name|vital|vital sign|concept|bezeichnung|untersuchung|bepaling|omschrijving|meting|analyse|examen|paramètre|libellé|category|name|description
  loinc: loinc|loinc code
  value: value num|numeric value|value numeric|value|result|result value|lab result|wert|messwert|ergebnis|waarde|uitslag|resultaat|valeur|résultat|rate|laufrate|dose|dosis|dosering|débit|amount|menge|val
  unit: unit|units|uom|value uom|rate uom|result unit|rate unit|dose unit|reference unit|einheit|eenheid|unité
  qualifier: specimen|specimen type|sample type|specimen category|fluid|material|probenmaterial|materiaal|échantillon|route|applikationsweg|toedieningsweg|voie

prefixes: lab labs vital vitals med obs observation measurement event
time_suffixes: dttm dt ts datetime timestamp

time_units:
  seconds: second seconds sec sekunde sekunden seconde seconden
  minutes: minute minutes min mins minuten minuut
  hours: hour hours h hrs stunde stunden uur uren heure heures
  days: day days tag tage dag dagen jour jours

# Words that may stand beside a unit of time in the name of an offset.
offset: time t offset since from after admission admit icu in index zeit seit aufnahme tijd na opname temps depuis

meanings:
  sex:
    female: f|female|woman|w|weiblich|frau|v|vrouw|femme|féminin
    male: m|male|man|männlich|mann|h|homme|masculin
  died:
    "true": 1|true|yes|y|ja|j|oui|died|dead|death|deceased|expired|verstorben|tot|overleden|décédé|décès
    "false": 0|false|no|n|nein|nee|non|alive|survived|lebend|überlebt|levend|vivant
  unknown: unknown|u|x|d|other|divers|unbekannt|onbekend|inconnu
