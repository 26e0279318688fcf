# For the metrics of `flopcheck export --to prometheus`, from a run each day. A rule that looks
# back goes by host and device, since a series gets other labels with each new pod that serves it.
groups:
  - name: flopcheck
    rules:
      # Each device's speed over its usual one: the median of its cases, against the last 30 days.
      # The CPU plugin's own kernels have no reference, and follow the machine's load.
      - record: flopcheck:speed_to_usual:ratio
        expr: >-
          quantile without (case, implementation, reference) (0.5,
            flopcheck_speed_index{reference!="none"}
            / on (host, device, case, implementation, reference) group_left
              max by (host, device, case, implementation, reference)
                (quantile_over_time(0.5, flopcheck_speed_index[30d]) > 0))

      - alert: FlopcheckFault
        expr: flopcheck_finding{severity="fail"} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.host }} has the fault {{ $labels.code }}; run flopcheck doctor there"

      # A doubt about as_before may be noise. FlopcheckInconclusive is for that.
      - alert: FlopcheckCardInDoubt
        expr: >-
          flopcheck_claim{standing="doubted", claim!="as_before"}
          or flopcheck_finding{code="card-missing", severity="warn"}
        labels: {severity: warning}
        annotations:
          summary: "a card of {{ $labels.host }} is in doubt; run flopcheck doctor there"

      # The results file knows of a vanished device only if it has the earlier runs.
      - alert: FlopcheckDeviceVanished
        expr: >-
          (max by (host, device) (max_over_time(flopcheck_device_healthy[7d])) == 1
            unless on (host, device) flopcheck_device_healthy)
          and on (host) flopcheck_exit_code
          unless on (host) flopcheck_finding{code="gpu-in-use"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} is not in the newest run of {{ $labels.host }}"

      - alert: FlopcheckSlower
        expr: flopcheck:speed_to_usual:ratio < 0.85
        # Until the next day's run has confirmed it.
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.host }} has lost over 15% of its speed"

      # One host's run is too noisy to show so little at once, and a roll-out's hosts together are not.
      - alert: FlopcheckDriverSlower
        expr: >-
          quantile by (name, driver, driver_version) (0.5,
            flopcheck:speed_to_usual:ratio
            * on (host, device) group_left (name, driver, driver_version)
              topk by (host, device) (1, flopcheck_device_info)
            and on (host, device)
              count by (host, device)
                (count by (host, device, driver_version) (last_over_time(flopcheck_device_info[7d]))) > 1
          ) < 0.95
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has lost over 5% with the driver {{ $labels.driver_version }}"

      - alert: FlopcheckThrottled
        expr: flopcheck_throttled == 1
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: "heat or its power supply slows {{ $labels.device }} on {{ $labels.host }}"

      # The runs are short, so a card that is this hot in one is worse under real work.
      - alert: FlopcheckHot
        expr: flopcheck_temperature_celsius >= 90
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.host }} reaches {{ $value }} degrees Celsius"

      - alert: FlopcheckClockLow
        expr: >-
          flopcheck_clock_hertz < on (host, device) group_left
          0.8 * max by (host, device) (quantile_over_time(0.5, flopcheck_clock_hertz[30d]))
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.host }} has lost a fifth of its usual clock"

      - alert: FlopcheckBelowRating
        expr: max without (case, implementation) (flopcheck_rated_ratio{case=~"fma:.*"}) < 0.5
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.host }} reaches under half of its rating"

      - alert: FlopcheckInconclusive
        expr: flopcheck_exit_code == 3
        for: 50h
        labels: {severity: warning}
        annotations:
          summary: "three runs in a row could not judge {{ $labels.host }}"

      - alert: FlopcheckAlwaysBusy
        expr: flopcheck_finding{code="gpu-in-use"} unless on (host) flopcheck_device_info{type="gpu"}
        for: 74h
        labels: {severity: warning}
        annotations:
          summary: "jobs have kept all GPUs of {{ $labels.host }} from being checked for three days"

      # The exporter serves an old file for ever, and a broken one not at all.
      - alert: FlopcheckSilent
        expr: >-
          time() - max by (host) (last_over_time(flopcheck_last_run_timestamp_seconds[7d])) > 50 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} has not reported for two days"
