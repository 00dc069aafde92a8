heat_template_version: 2015-04-30

description: >
  What the driver adds to round.yaml for a guest that boots from a volume. The volume is the stack's and not
  Nova's, so it is deleted with the stack even if the server never starts.

resources:
  guest-0-volume:
    type: OS::Cinder::Volume
    properties:
      name: {list_join: ["-", [{get_param: "OS::stack_name"}, guest-0]]}
      image: {get_param: [guests, guest-0, image]}
      size: {get_param: [guests, guest-0, volume_gib]}
      volume_type: {get_param: [guests, guest-0, volume_type]}
      availability_zone: {get_param: [guests, guest-0, volume_zone]}
  guest-0:
    type: OS::Nova::Server
    properties:
      image: null
      block_device_mapping_v2: [{boot_index: 0, volume_id: {get_resource: guest-0-volume}}]
