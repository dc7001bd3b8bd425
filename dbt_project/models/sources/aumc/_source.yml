sources:
  - name: aumc
    description: AmsterdamUMCdb 1.0.2. Times are milliseconds since the patient's first admission.
    config:
      meta:
        external_location: "read_parquet(getvariable('landed')['{name}'], file_row_number = true, hive_partitioning = false)"
        population: aumc
        result_times: assumed
    tables:
      - name: admissions
        config:
          meta:
            role: stays
            encoding: cp1252
            column_aliases: {lengthgroup: heightgroup}
            optional_columns: [dateofdeath]
        columns:
          - {name: patientid, data_type: bigint}
          - {name: admissionid, data_type: bigint}
          - {name: admissioncount, data_type: bigint}
          - {name: location, data_type: varchar}
          - {name: urgency, data_type: bigint}
          - {name: admittedat, data_type: bigint}
          - {name: admissionyeargroup, data_type: varchar}
          - {name: dischargedat, data_type: bigint}
          - {name: destination, data_type: varchar}
          - {name: gender, data_type: varchar}
          - {name: agegroup, data_type: varchar}
          - {name: dateofdeath, data_type: bigint}
          - {name: weightgroup, data_type: varchar}
          - {name: heightgroup, data_type: varchar}
          - {name: specialty, data_type: varchar}
      - name: numericitems
        config: {meta: {role: long, encoding: cp1252}}
        columns:
          - {name: admissionid, data_type: bigint}
          - {name: itemid, data_type: bigint}
          - {name: measuredat, data_type: bigint}
          - {name: value, data_type: double}
          - {name: tag, data_type: varchar}
      - name: listitems
        config: {meta: {role: long, encoding: cp1252}}
        columns:
          - {name: admissionid, data_type: bigint}
          - {name: itemid, data_type: bigint}
          - {name: measuredat, data_type: bigint}
          - {name: value, data_type: varchar}
      - name: freetextitems
        config: {meta: {role: long, encoding: cp1252}}
        columns:
          - {name: admissionid, data_type: bigint}
          - {name: itemid, data_type: bigint}
          - {name: measuredat, data_type: bigint}
          - {name: value, data_type: varchar}
      - name: drugitems
        config: {meta: {role: long, encoding: cp1252}}
        columns:
          - {name: admissionid, data_type: bigint}
          - {name: itemid, data_type: bigint}
          - {name: ordercategoryid, data_type: bigint}
          - {name: isadditive, data_type: bigint}
          - {name: action, data_type: varchar}
          - {name: start, data_type: bigint}
          - {name: stop, data_type: bigint}
          - {name: rate, data_type: double}
          - {name: dose, data_type: double}
          - {name: doseunit, data_type: varchar}
          - {name: doserateunit, data_type: varchar}
          - {name: doserateperkg, data_type: bigint}
          - {name: administered, data_type: double}
          - {name: administeredunit, data_type: varchar}
          - {name: fluidin, data_type: double}
      - name: processitems
        config: {meta: {role: long, encoding: cp1252}}
        columns:
          - {name: admissionid, data_type: bigint}
          - {name: itemid, data_type: bigint}
          - {name: start, data_type: bigint}
          - {name: stop, data_type: bigint}
      - name: procedureorderitems
        config: {meta: {role: orders, encoding: cp1252}}
        columns:
          - {name: admissionid, data_type: bigint}
          - {name: itemid, data_type: bigint}
          - {name: registeredat, data_type: bigint}
