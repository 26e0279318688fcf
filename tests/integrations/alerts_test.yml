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

  - interval: 1h
    input_series:
      - {series: 'flopcheck_throttled{device="bad"}', values: 0x99 1x100}
      - {series: 'flopcheck_temperature_celsius{device="bad"}', values: 70x99 93x100}
      - {series: 'flopcheck_clock_hertz{device="bad"}', values: 1900x99 1200x100}
      - {series: 'flopcheck_rated_ratio{device="bad", case="fma:65536"}', values: 0.9x99 0.4x100}
      # One hot night, a probe too small to fill the card, and a CPU on a busy machine.
      - {series: 'flopcheck_throttled{device="good"}', values: 0x99 1x23 0x76}
      - {series: 'flopcheck_temperature_celsius{device="good"}', values: 70x99 93x23 70x76}
      - {series: 'flopcheck_clock_hertz{device="good"}', values: 1900x99 1200x23 1800x76}
      - {series: 'flopcheck_rated_ratio{device="good", case="fma:1024"}', values: 0.2x200}
      - {series: 'flopcheck_rated_ratio{device="good", case="fma:65536"}', values: 0.9x200}
      - {series: 'flopcheck_speed_index{device="cpu", reference="none"}', values: 100x99 60x100}
      # A new release of flopcheck with a faster reference.
      - {series: 'flopcheck_speed_index{device="pocl", reference="a"}', values: 0.9x99 stale}
      - {series: 'flopcheck_speed_index{device="pocl", reference="b"}', values: _x100 0.6x100}
    promql_expr_test:
      - expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        eval_time: 130h
        exp_samples:
          - {labels: '{alertname="FlopcheckThrottled", device="bad"}', value: 1}
          - {labels: '{alertname="FlopcheckHot", device="bad"}', value: 1}
          - {labels: '{alertname="FlopcheckClockLow", device="bad"}', value: 1}
          - {labels: '{alertname="FlopcheckBelowRating", device="bad"}', value: 1}

  - interval: 1h
    input_series:
      - {series: 'flopcheck_claim{host="a", claim="full_speed", standing="doubted"}', values: 1x200}
      - {series: 'flopcheck_finding{host="b", code="card-missing", severity="warn"}', values: 1x200}
      - {series: 'flopcheck_claim{host="c", claim="as_before", standing="doubted"}', values: 1x200}
      # One driver costs 8%, and another nothing. A third host had a slow night without an upgrade.
      - {series: 'flopcheck_speed_index{host="d", device="0"}', values: 100x99 92x100}
      - {series: 'flopcheck_device_info{host="d", device="0", driver_version="1"}', values: 1x99 stale}
      - {series: 'flopcheck_device_info{host="d", device="0", driver_version="2"}', values: _x100 1x100}
      - {series: 'flopcheck_speed_index{host="e", device="0"}', values: 100x200}
      - {series: 'flopcheck_device_info{host="e", device="0", driver_version="1"}', values: 1x99 stale}
      - {series: 'flopcheck_device_info{host="e", device="0", driver_version="3"}', values: _x100 1x100}
      - {series: 'flopcheck_speed_index{host="f", device="0"}', values: 100x99 92x100}
      - {series: 'flopcheck_device_info{host="f", device="0", driver_version="1"}', values: 1x200}
    promql_expr_test:
      - expr: count by (alertname, host, driver_version) (ALERTS{alertstate="firing"})
        eval_time: 102h
        exp_samples:
          - {labels: '{alertname="FlopcheckCardInDoubt", host="a"}', value: 1}
          - {labels: '{alertname="FlopcheckCardInDoubt", host="b"}', value: 1}
          - {labels: '{alertname="FlopcheckDriverSlower", driver_version="2"}', value: 1}

  # Each node's pod gets a new name. Only the card that is slower since then is reported.
  - interval: 1h
    input_series:
      - {series: 'flopcheck_exit_code{host="a", pod="new"}', values: _x100 0x100}
      - {series: 'flopcheck_last_run_timestamp_seconds{host="a", pod="old"}', values: 0+3600x99 stale}
      - {series: 'flopcheck_last_run_timestamp_seconds{host="a", pod="new"}', values: _x100 360000+3600x100}
      - {series: 'flopcheck_device_healthy{host="a", device="0", pod="old"}', values: 1x99 stale}
      - {series: 'flopcheck_device_healthy{host="a", device="0", pod="new"}', values: _x100 1x100}
      - {series: 'flopcheck_device_info{host="a", device="0", pod="old"}', values: 1x99 stale}
      - {series: 'flopcheck_device_info{host="a", device="0", pod="new"}', values: _x100 1x100}
      - {series: 'flopcheck_speed_index{host="a", device="0", pod="old"}', values: 100x99 stale}
      - {series: 'flopcheck_speed_index{host="a", device="0", pod="new"}', values: _x100 80x100}
      - {series: 'flopcheck_clock_hertz{host="a", device="0", pod="old"}', values: 1900x99 stale}
      - {series: 'flopcheck_clock_hertz{host="a", device="0", pod="new"}', values: _x100 1200x100}
      # A job is using this card, so the run has left it out.
      - {series: 'flopcheck_exit_code{host="b"}', values: 0x200}
      - {series: 'flopcheck_device_healthy{host="b", device="0"}', values: 1x99 stale}
      - {series: 'flopcheck_finding{host="b", code="gpu-in-use", severity="note"}', values: _x100 1x100}
    promql_expr_test:
      - expr: count by (alertname, host) (ALERTS{alertstate="firing"})
        eval_time: 160h
        exp_samples:
          - {labels: '{alertname="FlopcheckSlower", host="a"}', value: 1}
          - {labels: '{alertname="FlopcheckClockLow", host="a"}', value: 1}
      - expr: count by (host) (ALERTS{alertname="FlopcheckAlwaysBusy", alertstate="firing"})
        eval_time: 180h
        exp_samples:
          - {labels: '{host="b"}', value: 1}
