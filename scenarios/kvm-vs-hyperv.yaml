{#- The same question as kvm-vs-xen.yaml, with the ciphers of the later paper that put it to KVM and Hyper-V.
    It takes that task's arguments, and needs that file beside it.

    rally task start kvm-vs-hyperv.yaml --task-args '{
        targets: {kvm: "aggregate:kvm-hosts", hyperv: "zone:hyperv"}, image: debian-12, flavor: m1.medium}'

    The paper ran 3DES on PyCryptodome. If the image has it, `{algorithm: 3des, engine: pycryptodome}` does that. -#}
{%- set targets = targets | default({
    "kvm": {"place": "aggregate:kvm", "expect": {"hypervisor": "kvm"}},
    "hyperv": {"place": "aggregate:hyperv", "expect": {"hypervisor": "hyperv"}}}, true) -%}
{%- set study_ciphers = ["rsa", "aes", "3des", "cast128", "blowfish", "twofish"] -%}
{% include "kvm-vs-xen.yaml" %}
