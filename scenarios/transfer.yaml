{#- What does it cost to encrypt a guest's memory on its way to another host? After a study of a secure migration
    protocol, with today's ciphers beside its own. doc/moving.md is the guide.

    rally task start transfer.yaml --task-args '{
        targets: {kvm: "aggregate:kvm", xen: "zone:xen"}, image: debian-12, flavor: m1.medium}' -#}
{%- set name = "Encrypted transfer" -%}
{%- set small = quick | default(false) -%}
{%- set own_cases = [{
    "workload": "transfer",
    "algorithm": algorithm | default(["none", "aes", "arc4", "3des", "aes-gcm", "chacha20-poly1305"]),
    "size": size | default(["4MiB", "16MiB"] if small else ["128MiB", "256MiB", "512MiB", "768MiB", "1024MiB"]),
    "disk": disk | default(["none", "4MiB" if small else "128MiB"])}] -%}
{% include "shared.jinja" %}
