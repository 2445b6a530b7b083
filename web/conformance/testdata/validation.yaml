- name: bad-value
  why: Below the root stack, a bad value fails its resource and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::TestResource, properties: {fail: maybe}}
    mentions:
    - deep
    - fail
    expect:
      status: CREATE_FAILED
- name: missing-property
  why: Below the root stack, a required property that is not given fails the stack and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::Value}
    mentions:
    - deep
    - value
    expect:
      status: CREATE_FAILED
- name: unknown-inner-key
  why: Below the root stack, an unknown key inside a property fails the stack and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::TestResource, properties: {action_wait_secs: {lunch: 1}}}
    mentions:
    - lunch
    expect:
      status: CREATE_FAILED
- name: failing-function
  why: Below the root stack, a function that fails fails the stack and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::Value, properties: {value: {str_split: [",", a, 3]}}}
    expect:
      status: CREATE_FAILED
- name: unknown-parameter
  why: Below the root stack, a get_param that names nothing fails the stack and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::Value, properties: {value: {get_param: ghost}}}
    mentions:
    - ghost
    expect:
      status: CREATE_FAILED
- name: missing-file
  why: Below the root stack, a get_file that names nothing fails the stack and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::Value, properties: {value: {get_file: ghost.txt}}}
    expect:
      status: CREATE_FAILED
- name: mistyped-value
  why: Below the root stack, a Value of the wrong type fails the stack and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::Value, properties: {type: number, value: a}}
    expect:
      status: CREATE_FAILED
- name: long-delay
  why: Below the root stack, a delay that cannot fit the timeout fails the stack and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::Delay, properties: {min_wait: 100, actions: [SUSPEND]}}
      timeout_mins: 1
    expect:
      status: CREATE_FAILED
- name: rules-of-a-type
  why: The rules that a type adds to its schema are applied at any depth, and so are names.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::RandomString, properties: {length: 2, character_classes: [{min: 3}]}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::RandomString, properties: {length: many}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 2, max_size: 1, resource: {type: OS::Heat::None}}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::TestResource}
          outputs:
            o: {value: {get_attr: [deep, colour]}}
    mentions:
    - colour
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::TestResource, update_policy: {a: 1}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::ResourceGroup, properties: {count: many, resource_def: {type: OS::Heat::None}}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            deep: {type: OS::Heat::ResourceGroup, properties: {count: 1}}
    expect:
      refused: 400
- name: constraint-two-levels-down
  why: A constraint of a parameter two levels down fails the stack.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            leaf: {type: leaf.yaml, properties: {size: 4}}
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            size: {type: number, constraints: [{range: {max: 3}}]}
    mentions:
    - size
    expect:
      status: CREATE_FAILED
- name: member-lacks-a-parameter
  why: Below the root stack, a member that gives no value for a parameter fails the stack and is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          group: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: leaf.yaml}}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            size: {type: number, constraints: [{range: {max: 3}}]}
    mentions:
    - size
    expect:
      status: CREATE_FAILED
- name: bad-default-from-the-environment
  why: A value of parameter_defaults is held to a nested parameter's constraints.
  differs: Heat refuses it with 500.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            size: {type: number, constraints: [{range: {max: 3}}]}
      environment:
        parameter_defaults:
          size: 4
    mentions:
    - size
    expect:
      refused: 400
- name: empty-scaling-group
  why: The member of a scaling group with no members is not refused.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          group: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 0, max_size: 1, resource: {type: OS::Heat::TestResource, properties: {colour: red}}}}
    expect:
      status: CREATE_COMPLETE
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          group: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 0, max_size: 1, resource: {type: No::Such::Type}}}
    expect:
      status: CREATE_COMPLETE
- name: attributes-of-groups
  why: Which names of attributes are checked through a group.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          group: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: OS::Heat::TestResource}}}
        outputs:
          o: {value: {get_attr: [group, resource.0.colour]}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          group: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 1, max_size: 1, resource: {type: OS::Heat::TestResource}}}
        outputs:
          o: {value: {get_attr: [group, colour]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: <error>
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          group: {type: OS::Heat::AutoScalingGroup, properties: {min_size: 1, max_size: 1, resource: {type: OS::Heat::TestResource}}}
        outputs:
          o: {value: {get_attr: [group, resource.0.colour]}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          group: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: child.yaml}}}
        outputs:
          o: {value: {get_attr: [group, colour]}}
      files:
        child.yaml: |+
          heat_template_version: 2021-04-16

    expect:
      status: CREATE_COMPLETE
      outputs:
        o: <error>
- name: size-from-a-resource
  why: The member of a group whose count comes from a resource is checked.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          n: {type: OS::Heat::Value, properties: {value: 0}}
          group: {type: OS::Heat::ResourceGroup, properties: {count: {get_attr: [n, value]}, resource_def: {type: OS::Heat::TestResource, properties: {colour: red}}}}
    expect:
      refused: 400
- name: type-from-a-resource
  why: The type of a chain's links can come from a resource.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          types: {type: OS::Heat::Value, properties: {value: [OS::Heat::TestResource]}}
          chain: {type: OS::Heat::ResourceChain, properties: {resources: {get_attr: [types, value]}}}
        outputs:
          o: {value: {get_attr: [chain, output]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o:
        - test_string
- name: recursion-that-ends
  why: A template may include itself while a condition ends it.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {level: a}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            level: {type: string}
          resources:
            again: {type: child.yaml, properties: {level: {list_join: ["", [{get_param: level}, a]]}}, condition: {not: {equals: [{get_param: level}, aaa]}}}
    expect:
      status: CREATE_COMPLETE
      resources:
        inner: ok since 1
        inner/again: ok since 1
        inner/again/again: ok since 1
- name: condition-from-a-resource
  why: A nested condition may read a parameter that comes from a resource.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          flag: {type: OS::Heat::Value, properties: {value: true}}
          inner: {type: child.yaml, properties: {wanted: {get_attr: [flag, value]}}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            wanted: {type: boolean}
          resources:
            probe: {type: OS::Heat::TestResource, condition: {get_param: wanted}}
    expect:
      status: CREATE_COMPLETE
      resources:
        flag: ok since 1
        inner: ok since 1
        inner/probe: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          flag: {type: OS::Heat::Value, properties: {value: false}}
          inner: {type: child.yaml, properties: {wanted: {get_attr: [flag, value]}}}
    expect:
      status: UPDATE_COMPLETE
      resources:
        flag: ok since 1
        inner: ok since 1
- name: per-resource-provider-against-the-general-one
  why: A provider for one resource stands in for the provider of its type.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          special: {type: My::Thing}
      files:
        a.yaml: |
          heat_template_version: 2021-04-16
          outputs: {from: {value: a}}
        b.yaml: |
          heat_template_version: 2021-04-16
          outputs: {other: {value: b}}
      environment:
        resource_registry:
          My::Thing: a.yaml
          resources:
            special:
              My::Thing: b.yaml
    expect:
      refused: 400
- name: hidden-parameter
  why: A hidden nested parameter still reaches an output, and a float is no string.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {word: w}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, hidden: true}
          outputs:
            o: {value: {get_param: word}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: w
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {word: 1.5}}
    mentions:
    - word
    expect:
      refused: 400
