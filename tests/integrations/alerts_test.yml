rule_files: [../../integrations/prometheus/alerts.yml]
evaluation_interval: 1h

tests:
  - interval: 1h
    input_series:
      - {series: 'flopcheck_exit_code{host="a"}', values: 0x200}
      - {series: 'flopcheck_exit_code{host="b"}', values: 0x99 3x100}
      - {series: 'flopcheck_last_run_timestamp_seconds{host="a"}', values: 0+3600x200}
      - {series: 'flopcheck_last_run_timestamp_seconds{host="b"}', values: 0+3600x99}
      - {series: 'flopcheck_device_healthy{host="a", device="kept"}', values: 1x200}
      - {series: 'flopcheck_device_healthy{host="a", device="lost"}', values: 1x99}
      - {series: 'flopcheck_speed_index{host="a", device="slow", case="x"}', values: 100x99 80x100}
      # One bad night.
      - series: 'flopcheck_speed_index{host="a", device="kept", case="x"}'
        values: 100x99 60x23 100x76
    promql_expr_test:
      - {expr: ALERTS, eval_time: 99h, exp_samples: []}
      - expr: count by (alertname, host, device) (ALERTS{alertstate="firing"})
        eval_time: 123h
        exp_samples:
          - {labels: '{alertname="FlopcheckDeviceVanished", host="a", device="lost"}', value: 1}
      - expr: count by (alertname, host, device) (ALERTS{alertstate="firing"})
        eval_time: 160h
        exp_samples:
          - {labels: '{alertname="FlopcheckDeviceVanished", host="a", device="lost"}', value: 1}
          - {labels: '{alertname="FlopcheckSlower", host="a", device="slow"}', value: 1}
          - {labels: '{alertname="FlopcheckInconclusive", host="b"}', value: 1}
          - {labels: '{alertname="FlopcheckSilent", host="b"}', value: 1}
