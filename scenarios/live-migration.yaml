{#- How long does a live migration take, and what does the guest notice? Needs an admin's login, and migrates only the
    guests that it boots. doc/moving.md is the guide.

    rally task start live-migration.yaml --task-args '{
        targets: {plain: "aggregate:hall-1", tls: "aggregate:hall-2"}, image: debian-12, flavor: [m1.small, m1.large]}' -#}
{%- set name = "Live migration" -%}
{%- set own_cases = [{"workload": "migration", "dirty_mib_per_s": dirty_mib_per_s | default(16)}] -%}
{% include "shared.jinja" %}
