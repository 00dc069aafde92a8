heat_template_version: 2015-04-30

description: >
  What the driver adds to round.yaml for guests that must share a host that Nova chooses: one group for each
  crowd, and this hint for each of its guests. Guests on a forced host need neither.

resources:
  crowd-0:
    type: OS::Nova::ServerGroup
    properties:
      policies: [affinity]
  guest-0:
    type: OS::Nova::Server
    properties:
      scheduler_hints: {group: {get_resource: crowd-0}}
