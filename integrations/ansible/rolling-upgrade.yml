# Upgrades hosts a batch at a time, and stops at the first confirmed fault or doubt about a card.
#
#   ansible-playbook -i INVENTORY rolling-upgrade.yml -e flopcheck_upgrade=$PWD/my-tasks.yml
#
# Any of the variables under `settings` can be set in the inventory or with -e.
- name: Upgrade, with flopcheck before and after
  hosts: "{{ flopcheck_hosts | default('all') }}"
  serial: "{{ flopcheck_serial | default(1) }}"
  any_errors_fatal: true
  gather_facts: false
  vars:
    settings:
      program: "{{ flopcheck_program | default('flopcheck') }}"
      options: "{{ flopcheck_options | default([]) }}"
      # On each host.
      folder: "{{ flopcheck_folder | default('/var/lib/flopcheck/rollout') }}"
      # Here. It gets before/HOST.csv, after/HOST.csv and burn/HOST.csv.
      results: "{{ flopcheck_results | default(lookup('env', 'PWD') + '/flopcheck-results') }}"
      # Also if there was only noise.
      stop_if_inconclusive: "{{ flopcheck_stop_if_inconclusive | default(false) }}"
      # Seconds of `flopcheck burn` after the upgrade; 0 for none.
      burn_seconds: "{{ flopcheck_burn_seconds | default(0) }}"
      burn_options: "{{ flopcheck_burn_options | default([]) }}"
    confirm: >-
      {{ [settings.folder + '/flopcheck-confirm', '--host', inventory_hostname] + settings.options }}
    doubt: "INCONCLUSIVE: a card is in doubt"
    passing_codes: "{{ [0] if settings.stop_if_inconclusive | bool else [0, 3] }}"
  environment:
    FLOPCHECK: "{{ settings.program }}"

  tasks:
    - name: Require the upgrade's tasks
      ansible.builtin.assert:
        that: flopcheck_upgrade is defined and flopcheck_upgrade is file
        fail_msg: Set flopcheck_upgrade to the absolute path of a file of tasks.
        quiet: true

    - name: Bring the script that confirms a fault
      ansible.builtin.copy:
        src: "{{ playbook_dir }}/../flopcheck-confirm"
        dest: "{{ settings.folder }}/"
        mode: "0755"

    # A host that stopped the roll-out keeps its baseline, or a second try would accept its loss.
    - name: Measure before the upgrade
      ansible.builtin.command:
        argv: "{{ confirm + ['--label', 'before', '--csv', settings.folder + '/before.csv'] }}"
        creates: "{{ settings.folder }}/upgrading"
      register: before
      failed_when: before.rc not in passing_codes or before.stdout is match(doubt)

    - name: Mark the host as being upgraded
      ansible.builtin.copy:
        content: "Remove this file to take a new baseline.\n"
        dest: "{{ settings.folder }}/upgrading"
        mode: "0644"

    - name: Fetch the baseline
      ansible.builtin.fetch:
        src: "{{ settings.folder }}/before.csv"
        dest: "{{ settings.results }}/before/{{ inventory_hostname }}.csv"
        flat: true

    - name: Upgrade
      ansible.builtin.include_tasks: "{{ flopcheck_upgrade }}"

    - name: Run the upgrade's handlers, such as a reboot
      ansible.builtin.meta: flush_handlers

    - name: Measure and compare
      ansible.builtin.command:
        argv: >-
          {{ confirm + ['--label', 'after', '--csv', settings.folder + '/after.csv',
                        '--baseline', settings.folder + '/before.csv'] }}
      register: after
      failed_when: after.rc not in [0, 1, 3]

    - name: Fetch the results
      ansible.builtin.fetch:
        src: "{{ settings.folder }}/after.csv"
        dest: "{{ settings.results }}/after/{{ inventory_hostname }}.csv"
        flat: true

    - name: Stop the roll-out on a fault or a doubt about a card
      ansible.builtin.assert:
        that: after.rc in passing_codes and after.stdout is not match(doubt)
        fail_msg: "{{ after.stdout }}"
        success_msg: "{{ after.stdout }}"

    - name: Burn in
      when: settings.burn_seconds | float > 0
      block:
        - name: Load the GPUs and check every answer
          ansible.builtin.command:
            argv: >-
              {{ [settings.program, 'burn', '--duration', settings.burn_seconds | string, '--host',
                  inventory_hostname, '--csv', settings.folder + '/burn.csv'] + settings.burn_options }}
          register: burn
          failed_when: burn.rc not in [0, 1, 3]

        - name: Fetch the burn's results
          ansible.builtin.fetch:
            src: "{{ settings.folder }}/burn.csv"
            dest: "{{ settings.results }}/burn/{{ inventory_hostname }}.csv"
            flat: true

        # A burn has no baseline, so none of its doubts is noise.
        - name: Stop the roll-out on a fault or a doubt under load
          ansible.builtin.assert:
            that: burn.rc == 0
            fail_msg: "{{ burn.stdout }}"
            quiet: true

    - name: Mark the host as done
      ansible.builtin.file:
        path: "{{ settings.folder }}/upgrading"
        state: absent
