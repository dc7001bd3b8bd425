sources:
  - name: eicu
    description: The eICU Collaborative Research Database 2.0, and the open demo.
    config:
      meta:
        external_location: "read_parquet(getvariable('landed')['{name}'], file_row_number = true, hive_partitioning = false)"
        population: eicu
        result_times: recorded
    # Each min_share_of_stays is half the median of the hospitals that have any row in the full release.
    tables:
      - name: patient
        config: {meta: {role: stays}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: patienthealthsystemstayid, data_type: bigint}
          - {name: uniquepid, data_type: varchar}
          - {name: hospitalid, data_type: bigint}
          - {name: gender, data_type: varchar}
          - {name: age, data_type: varchar}
          - {name: ethnicity, data_type: varchar}
          - {name: admissionheight, data_type: double}
          - {name: admissionweight, data_type: double}
          - {name: hospitaladmitoffset, data_type: bigint}
          - {name: hospitaladmitsource, data_type: varchar}
          - {name: hospitaldischargeyear, data_type: bigint}
          - {name: hospitaldischargeoffset, data_type: bigint}
          - {name: hospitaldischargestatus, data_type: varchar}
          - {name: unittype, data_type: varchar}
          - {name: unitadmitsource, data_type: varchar}
          - {name: unitstaytype, data_type: varchar}
          - {name: unitdischargeoffset, data_type: bigint}
          - {name: unitdischargelocation, data_type: varchar}
          - {name: unitdischargestatus, data_type: varchar}
      - name: hospital
        config: {meta: {role: dictionary}}
        columns:
          - {name: hospitalid, data_type: bigint}
          - {name: region, data_type: varchar}
      - name: vitalperiodic
        config: {meta: {role: wide}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: observationoffset, data_type: bigint}
          - {name: temperature, data_type: double}
          - {name: sao2, data_type: double}
          - {name: heartrate, data_type: double}
          - {name: respiration, data_type: double}
          - {name: cvp, data_type: double}
          - {name: etco2, data_type: double}
          - {name: systemicsystolic, data_type: double}
          - {name: systemicdiastolic, data_type: double}
          - {name: systemicmean, data_type: double}
          - {name: pasystolic, data_type: double}
          - {name: padiastolic, data_type: double}
          - {name: pamean, data_type: double}
          - {name: icp, data_type: double}
      - name: vitalaperiodic
        config: {meta: {role: wide}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: observationoffset, data_type: bigint}
          - {name: noninvasivesystolic, data_type: double}
          - {name: noninvasivediastolic, data_type: double}
          - {name: noninvasivemean, data_type: double}
          - {name: paop, data_type: double}
          - {name: cardiacoutput, data_type: double}
          - {name: cardiacinput, data_type: double}
          - {name: svr, data_type: double}
          - {name: svri, data_type: double}
          - {name: pvr, data_type: double}
          - {name: pvri, data_type: double}
      - name: nursecharting
        config: {meta: {role: long}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: nursingchartoffset, data_type: bigint}
          - {name: nursingchartcelltypevallabel, data_type: varchar}
          - {name: nursingchartcelltypevalname, data_type: varchar}
          - {name: nursingchartvalue, data_type: varchar}
      - name: respiratorycharting
        config: {meta: {role: long}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: respchartoffset, data_type: bigint}
          - {name: respchartvaluelabel, data_type: varchar}
          - {name: respchartvalue, data_type: varchar}
      - name: lab
        config: {meta: {role: long}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: labresultoffset, data_type: bigint}
          - {name: labresultrevisedoffset, data_type: bigint}
          - {name: labname, data_type: varchar}
          - {name: labresult, data_type: double}
          - {name: labresulttext, data_type: varchar}
          - {name: labmeasurenamesystem, data_type: varchar}
          - {name: labmeasurenameinterface, data_type: varchar}
      - name: intakeoutput
        config: {meta: {role: long, min_share_of_stays: 0.45}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: intakeoutputoffset, data_type: bigint}
          - {name: cellpath, data_type: varchar}
          - {name: cellvaluenumeric, data_type: double}
      - name: infusiondrug
        config: {meta: {role: pumps, min_share_of_stays: 0.2}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: infusionoffset, data_type: bigint}
          - {name: drugname, data_type: varchar}
          - {name: drugrate, data_type: varchar}
          - {name: drugamount, data_type: varchar}
          - {name: volumeoffluid, data_type: varchar}
          - {name: patientweight, data_type: varchar}
      - name: medication
        config: {meta: {role: orders, min_share_of_stays: 0.5}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: drugorderoffset, data_type: bigint}
          - {name: drugstartoffset, data_type: bigint}
          - {name: drugstopoffset, data_type: bigint}
          - {name: drugordercancelled, data_type: varchar}
          - {name: drugname, data_type: varchar}
          - {name: drughiclseqno, data_type: varchar}
          - {name: routeadmin, data_type: varchar}
      - name: microlab
        config: {meta: {role: long}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: culturetakenoffset, data_type: bigint}
          - {name: culturesite, data_type: varchar}
      - name: careplangeneral
        config: {meta: {role: long}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: cplitemoffset, data_type: bigint}
          - {name: cplgroup, data_type: varchar}
          - {name: cplitemvalue, data_type: varchar}
      - name: treatment
        config: {meta: {role: long}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: treatmentoffset, data_type: bigint}
          - {name: treatmentstring, data_type: varchar}
      - name: pasthistory
        config: {meta: {role: long, is_optional: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: pasthistoryoffset, data_type: bigint}
          - {name: pasthistoryenteredoffset, data_type: bigint}
          - {name: pasthistorypath, data_type: varchar}
      # Only what was so before admission. Its other columns are from the first day or later.
      - name: apachepredvar
        config: {meta: {role: wide, is_optional: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: aids, data_type: bigint}
          - {name: hepaticfailure, data_type: bigint}
          - {name: lymphoma, data_type: bigint}
          - {name: metastaticcancer, data_type: bigint}
          - {name: leukemia, data_type: bigint}
          - {name: immunosuppression, data_type: bigint}
          - {name: cirrhosis, data_type: bigint}
          - {name: electivesurgery, data_type: bigint}
      - name: apachepatientresult
        config: {meta: {role: wide, is_optional: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: apacheversion, data_type: varchar}
          - {name: predictedicumortality, data_type: double}
          - {name: predictedhospitalmortality, data_type: double}
      - name: diagnosis
        config: {meta: {role: diagnoses}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: icd9code, data_type: varchar}
