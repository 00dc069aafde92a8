{#- Which kind of compute node encrypts faster, and with less CPU? After W. K. A. Abdulraheem,
    "Comparative Analysis of the Performance for Cloud Computing Hypervisors with Encrypted Algorithms", 2014.

    rally task start kvm-vs-xen.yaml --task-args '{
        targets: {kvm: "aggregate:kvm-hosts", xen: "zone:xen"}, image: debian-12, flavor: m1.medium}'

    `full: true` runs the study's whole matrix on files, which takes hours. For its 2 and 4 vCPUs, give two flavors.
    doc/tasks.md describes every argument. -#}
{#- An argument with no value, such as `rounds:`, takes its default. -#}
{%- set baseline = baseline if baseline is not none -%}
{%- set rounds = rounds if rounds is not none -%}
{%- set targets = targets | default({
    "kvm": {"place": "aggregate:kvm", "expect": {"hypervisor": "kvm"}},
    "xen": {"place": "aggregate:xen", "expect": {"hypervisor": "xen"}}}, true) -%}
{%- set full = full | default(false) | string | lower == "true" -%}
{%- set study_ciphers = study_ciphers | default(
    ["rsa", "aes", "des", "3des", "arc4", "cast128", "blowfish", "twofish"]) -%}
{%- set algorithm = algorithm | default(none) -%}
{%- set chosen = [algorithm] if algorithm is string else algorithm or study_ciphers -%}
{%- set size = size | default(none) -%}
{%- set shared = {
    "operation": operation | default(none),
    "engine": engine | default("auto"),
    "threads": threads | default(none)} -%}
{%- set load = {"source": source | default("file" if full else none), "data": data | default(none)} -%}
{%- set rsa_size = rsa_size | default(size or (["1KiB", "12.2KiB", "606KiB", "2.25MiB"] if full else none)) -%}
{%- set size = size or (["800MiB", "1.31GiB", "2.09GiB", "2.68GiB", "4.77GiB"] if full else none) -%}
version: 2
title: Encryption on each kind of compute node
subtasks:
  - title: Encryption
    scenario:
      HVBench.compare:
        title: {{ title | default("Encryption", true) | string | tojson }}
        targets: {{ targets | tojson }}
        baseline: {{ baseline | default(targets | first) | tojson }}
        record: {{ record | default(false) | tojson }}
        image: {{ image | default(none) | tojson }}
        flavor: {{ flavor | default(none) | tojson }}
        network: {{ network | default(none) | tojson }}
        cloud: {{ cloud | default(none) | tojson }}
        volume: {{ volume | default(none) | tojson }}
        channel: {{ channel | default(none) | tojson }}
        hosts: {{ hosts | default(none) | tojson }}
        exclude: {{ exclude | default([]) | tojson }}
        concurrency: {{ concurrency | default(50) | tojson }}
        {%- if cases | default(none) %}
        cases: {{ cases | tojson }}
        {%- else %}
        cases:
          # A factor that is null takes the study's levels for each cipher.
          {%- for name in chosen %}
          {%- set own = {"size": size} if name | string | lower != "rsa" else
              {"size": rsa_size, "threads": shared.threads or ([1, 2] if full else none)} %}
          - {{ dict(dict(shared, algorithm=name, key_bits=key_bits | default(none), mode=mode | default(none), **load),
                    **own) | tojson }}
          {%- endfor %}
          {%- if not (algorithm or full or key_bits | default(none) or mode | default(none)) %}
          # Today's ciphers.
          - {{ dict(shared, algorithm="aes", mode=["gcm", "ctr", "xts"], key_bits=256, size=size, **load) | tojson }}
          - {{ dict(shared, algorithm="chacha20-poly1305", size=size, **load) | tojson }}
          - {{ dict(shared, algorithm="salsa20", key_bits=256, size=size, **load) | tojson }}
          {%- if not shared.operation %}
          - {{ dict(shared, algorithm=["sha256", "sha512", "hmac-sha256"], size=size, **load) | tojson }}
          - {{ dict(shared, algorithm=["x25519", "ed25519"]) | tojson }}
          {%- endif %}
          {%- endif %}
        {%- endif %}
        passes: {{ passes | default(none) | tojson }}
        hold_seconds: {{ hold_seconds | default(0) | tojson }}
        take_turns: {{ take_turns | default(none) | tojson }}
        quick: {{ quick | default(false) | tojson }}
    runner:
      hvbench_rounds:
        rounds: {{ rounds | default(3 if full else 5) }}
        results: {{ results | default(none) | tojson }}
        resume: {{ resume | default(none) | tojson }}
    sla:
      hvbench_complete: {}
