sources:
  - name: mimic_iii
    description: MIMIC-III 1.4, CareVue and MetaVision, and the open demo.
    config:
      meta:
        external_location: "read_parquet(getvariable('landed')['{name}'], file_row_number = true, hive_partitioning = false)"
        population: beth_israel
        result_times: assumed
    tables:
      - name: icustays
        config: {meta: {role: stays}}
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: hadm_id, data_type: bigint}
          - {name: icustay_id, data_type: bigint}
          - {name: dbsource, data_type: varchar}
          - {name: first_careunit, data_type: varchar}
          - {name: intime, data_type: timestamp}
          - {name: outtime, data_type: timestamp}
      - name: admissions
        config: {meta: {role: stays}}
        columns:
          - {name: hadm_id, data_type: bigint}
          - {name: admittime, data_type: timestamp}
          - {name: dischtime, data_type: timestamp}
          - {name: deathtime, data_type: timestamp}
          - {name: admission_type, data_type: varchar}
          - {name: admission_location, data_type: varchar}
          - {name: discharge_location, data_type: varchar}
          - {name: language, data_type: varchar}
          - {name: hospital_expire_flag, data_type: bigint}
          - {name: ethnicity, data_type: varchar}
      - name: patients
        config: {meta: {role: stays, optional_columns: [dod]}}
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: gender, data_type: varchar}
          - {name: dob, data_type: timestamp}
          - {name: dod, data_type: timestamp}
      - name: d_items
        config: {meta: {role: dictionary}}
        columns:
          - {name: itemid, data_type: varchar}
          - {name: label, data_type: varchar}
      - name: d_labitems
        config: {meta: {role: dictionary}}
        columns:
          - {name: itemid, data_type: varchar}
          - {name: label, data_type: varchar}
      - name: chartevents
        config: {meta: {role: long}}
        columns:
          - {name: icustay_id, data_type: bigint}
          - {name: charttime, data_type: timestamp}
          - {name: itemid, data_type: varchar}
          - {name: value, data_type: varchar}
          - {name: valuenum, data_type: double}
          - {name: error, data_type: bigint}
      - name: labevents
        config: {meta: {role: long}}
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: charttime, data_type: timestamp}
          - {name: itemid, data_type: varchar}
          - {name: value, data_type: varchar}
          - {name: valuenum, data_type: double}
          - {name: valueuom, data_type: varchar}
      - name: outputevents
        config: {meta: {role: long}}
        columns:
          - {name: icustay_id, data_type: bigint}
          - {name: charttime, data_type: timestamp}
          - {name: itemid, data_type: varchar}
          - {name: value, data_type: double}
          - {name: iserror, data_type: bigint}
      - name: inputevents_mv
        config: {meta: {role: long, optional_columns: [orderid]}}
        columns:
          - {name: orderid, data_type: bigint}
          - {name: icustay_id, data_type: bigint}
          - {name: starttime, data_type: timestamp}
          - {name: endtime, data_type: timestamp}
          - {name: itemid, data_type: varchar}
          - {name: amount, data_type: double}
          - {name: amountuom, data_type: varchar}
          - {name: rate, data_type: double}
          - {name: rateuom, data_type: varchar}
          - {name: patientweight, data_type: double}
          - {name: statusdescription, data_type: varchar}
      - name: inputevents_cv
        config: {meta: {role: long}}
        columns:
          - {name: icustay_id, data_type: bigint}
          - {name: charttime, data_type: timestamp}
          - {name: itemid, data_type: varchar}
          - {name: linkorderid, data_type: bigint}
          - {name: amount, data_type: double}
          - {name: amountuom, data_type: varchar}
          - {name: rate, data_type: double}
          - {name: rateuom, data_type: varchar}
          - {name: stopped, data_type: varchar}
      - name: procedureevents_mv
        config: {meta: {role: long}}
        columns:
          - {name: icustay_id, data_type: bigint}
          - {name: starttime, data_type: timestamp}
          - {name: endtime, data_type: timestamp}
          - {name: itemid, data_type: varchar}
          - {name: statusdescription, data_type: varchar}
      - name: prescriptions
        config: {meta: {role: orders}}
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: startdate, data_type: timestamp}
          - {name: enddate, data_type: timestamp}
          - {name: drug, data_type: varchar}
          - {name: route, data_type: varchar}
      - name: microbiologyevents
        config: {meta: {role: long}}
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: chartdate, data_type: timestamp}
          - {name: charttime, data_type: timestamp}
          - {name: spec_type_desc, data_type: varchar}
      - name: diagnoses_icd
        config: {meta: {role: diagnoses}}
        columns:
          - {name: hadm_id, data_type: bigint}
          - {name: icd9_code, data_type: varchar}
