{#- How much do busy neighbours slow a user's commands? After the same study as density.yaml.
    It loads whole hosts; doc/crowds.md is the guide.

    rally task start isolation.yaml --task-args '{
        targets: {old: "host:compute-1", new: "host:compute-2"}, image: debian-12, flavor: m1.small,
        users: [1, 4], noise: [cpu, memory, disk, encrypt]}' -#}
{%- set name = "Isolation" -%}
{%- set own_cases = [{
    "workload": "shell",
    "users": users | default(1),
    "neighbours": neighbours | default("auto"),
    "noise": noise | default("cpu"),
    "pause_ms": pause_ms | default(none),
    "timeout_ms": timeout_ms | default(none)}] -%}
{% include "shared.jinja" %}
