{#- How many guests can share a host? After C. D. Graziano, "A performance analysis of Xen and KVM hypervisors for
    hosting the Xen Worlds Project", 2011. It loads whole hosts; doc/crowds.md is the guide.

    rally task start density.yaml --task-args '{
        targets: {virtio: "host:compute-1", ide: {place: "host:compute-1", image: debian-12-ide}},
        image: debian-12, flavor: m1.small}' -#}
{%- set name = "Density" -%}
{%- set cases = cases if cases is not none -%}
{%- set own_cases = [] -%}
{%- for case in cases | default([
    {"workload": ["http", "bcrypt", "unpack", "memory-copy"]},
    {"algorithm": "rsa", "key_bits": 4096, "operation": "sign"}]) -%}
  {%- set _ = own_cases.append(dict({"guests": guests | default("auto")}, **case)) -%}
{%- endfor -%}
{% include "shared.jinja" %}
