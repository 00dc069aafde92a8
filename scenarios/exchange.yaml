{#- What do a secure handshake and a secure request cost? After T. Salman, "Performance Analysis of Traditional
    Cryptosystems in Multi-Cloud Management Platform", 2017, with TLS 1.3 as a further level. doc/moving.md is the guide.

    rally task start exchange.yaml --task-args '{
        targets: {kvm: "aggregate:kvm", xen: "zone:xen"}, image: debian-12, flavor: m1.medium}' -#}
{%- set name = "Secure exchange" -%}
{%- set own_rounds = 5 -%}
{%- set phase = phase if phase is not none -%}
{%- set phase = phase | default(["handshake", "request"]) -%}
{%- set cipher = cipher | default(none) -%}
{%- set own_cases = [] -%}
{%- for each in ([phase] if phase is string else phase) -%}
  {%- set own = {"cipher": cipher or ["rsa", "tls"], "key_bits": key_bits | default([1024, 2048])}
      if each | lower == "handshake" else
      {"cipher": cipher or ["aes", "rsa", "tls"], "requests": requests | default([1, 10])} -%}
  {%- set _ = own_cases.append(dict(own, workload="exchange", phase=each, clients=clients | default([1, 5]))) -%}
{%- endfor -%}
{% include "shared.jinja" %}
