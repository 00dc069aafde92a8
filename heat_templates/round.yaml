# Kilo, the first release with Nova microversion 2.1. Later ones still take it.
heat_template_version: 2015-04-30

description: >
  The guests of one hvbench round. As it stands this boots one; the driver repeats the resource
  as guest-1, guest-2 and so on, one for each entry of the parameter "guests".

parameters:
  agent:
    type: string
    description: The user data. All guests share it, and differ only in their index.
    # It holds no secret, but would fill the screen of anyone who shows the stack.
    hidden: true
  guests:
    type: json
    description: >
      For each resource name: index, image, flavor, networks, and zone. A zone is
      "ZONE", "ZONE:HOST" to force a host, or null, for which the driver leaves the property out.

resources:
  guest-0:
    type: OS::Nova::Server
    properties:
      name: {list_join: ["-", [{get_param: "OS::stack_name"}, guest-0]]}
      image: {get_param: [guests, guest-0, image]}
      flavor: {get_param: [guests, guest-0, flavor]}
      availability_zone: {get_param: [guests, guest-0, zone]}
      networks: {get_param: [guests, guest-0, networks]}
      # With a config drive and the serial console, the guest needs no network.
      config_drive: true
      user_data_format: RAW
      user_data:
        str_replace:
          template: {get_param: agent}
          params:
            "[[guest]]": {get_param: [guests, guest-0, index]}
