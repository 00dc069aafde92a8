heat_template_version: 2015-04-30

description: >
  What the driver adds to round.yaml for a guest that reports to Heat and not on its console. Heat puts the token
  into the user data, so the driver never has it. There is no OS::Heat::WaitCondition, which would keep the stack
  from completing; the driver reads the signals from the handle as they come.

resources:
  guest-0-signals:
    type: OS::Heat::WaitConditionHandle
  guest-0:
    type: OS::Nova::Server
    properties:
      user_data:
        str_replace:
          params:
            "[[endpoint]]": {get_attr: [guest-0-signals, endpoint]}
            "[[token]]": {get_attr: [guest-0-signals, token]}
