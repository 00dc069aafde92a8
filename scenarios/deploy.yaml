{#- How long does it take to start and delete guests, one or many at once? After the same study as density.yaml.
    It loads whole hosts; doc/crowds.md is the guide.

    rally task start deploy.yaml --task-args '{
        targets: {local: "host:compute-1", ceph: "host:compute-2"}, image: debian-12, flavor: m1.small}' -#}
{%- set name = "Deployment" -%}
{%- set own_cases = [{"workload": "deploy", "guests": guests | default([1, 3] if quick | default(false) else [1, 5, 10, 30])}] -%}
{% include "shared.jinja" %}
