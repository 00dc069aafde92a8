{#- May this upgrade go on? Exits 0 only if every case is shown to be within the margin on every host.

    A canary beside the old hosts:
      --task-args '{targets: {old: "aggregate:production", canary: "aggregate:canary"}, image: I, flavor: F}'
    The same hosts before and after:
      --task-args '{targets: {before: "aggregate:wave-1"}, image: I, flavor: F, record: true, results: before.json}'
      --task-args '{targets: {after: "aggregate:wave-1"}, image: I, flavor: F, baseline_file: before.json}'

    doc/gate.md is the guide, and doc/tasks.md describes every argument. -#}
{#- An argument with no value, such as `rounds:`, takes its default. -#}
{%- set baseline = baseline if baseline is not none -%}
{%- set rounds = rounds if rounds is not none -%}
{%- set record = record | default(false) | string | lower == "true" -%}
{%- set baseline_file = baseline_file | default(none) -%}
{%- set targets = targets | default({"old": "aggregate:old", "canary": "aggregate:canary"}, true) -%}
{%- set control = control | default(none) -%}
version: 2
title: Upgrade gate
subtasks:
  - title: Upgrade gate
    scenario:
      HVBench.compare:
        title: {{ title | default("Baseline for an upgrade" if record else "Upgrade gate", true) | string | tojson }}
        targets: {{ targets | tojson }}
        baseline: {{ baseline | default(none if baseline_file else targets | reject("eq", control) | first) | tojson }}
        baseline_file: {{ baseline_file | tojson }}
        record: {{ record | tojson }}
        control: {{ control | tojson }}
        image: {{ image | default(none) | tojson }}
        flavor: {{ flavor | default(none) | tojson }}
        network: {{ network | default(none) | tojson }}
        cloud: {{ cloud | default(none) | tojson }}
        volume: {{ volume | default(none) | tojson }}
        channel: {{ channel | default(none) | tojson }}
        hosts: {{ hosts | default(none) | tojson }}
        exclude: {{ exclude | default([]) | tojson }}
        concurrency: {{ concurrency | default(50) | tojson }}
        hosts_file: {{ hosts_file | default(none) | tojson }}
        expect: {{ expect | default({}) | tojson }}
        {%- if cases | default(none) %}
        cases: {{ cases | tojson }}
        {%- else %}
        cases:
          # What tenants run, on the instructions that a CPU model can hide.
          - {algorithm: aes, mode: [gcm, xts], key_bits: 256}
          - {algorithm: chacha20-poly1305, operation: encrypt}
          - {algorithm: [sha256, x25519]}
          - {algorithm: rsa, key_bits: 2048}
          # The paths through the hypervisor that ciphers hardly touch.
          - {workload: [syscall, context-switch, wake-up, page-fault, clock, memory-copy, disk]}
        {%- endif %}
        passes: {{ passes | default(none) | tojson }}
        take_turns: {{ take_turns | default(none) | tojson }}
        quick: {{ quick | default(false) | tojson }}
    runner:
      hvbench_rounds:
        rounds: {{ rounds | default(12 if record else 32) }}
        minutes: {{ minutes | default(none) | tojson }}
        results: {{ results | default(none) | tojson }}
        resume: {{ resume | default(none) | tojson }}
    sla:
      {%- if record %}
      hvbench_complete: {}
      {%- else %}
      hypervisor_regression:
        margin: {{ margin | default("5%") | tojson }}
        margins: {{ margins | default([]) | tojson }}
        waive: {{ waive | default([]) | tojson }}
        day_allowance: {{ day_allowance | default("2%") | tojson }}
      {%- endif %}
