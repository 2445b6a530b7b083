- name: typed-values
  why: The type of a Value checks it as a property of that type, and does not convert it.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {type: string, value: 12}}
          b: {type: OS::Heat::Value, properties: {type: number, value: "1.5"}}
          c: {type: OS::Heat::Value, properties: {type: boolean, value: "TRUE"}}
          d: {type: OS::Heat::Value, properties: {type: json, value: {k: 1}}}
          e: {type: OS::Heat::Value, properties: {type: comma_delimited_list, value: [1, b]}}
          f: {type: OS::Heat::Value, properties: {type: string, value: null}}
          g: {type: OS::Heat::Value, properties: {value: null}}
          h: {type: OS::Heat::Value, properties: {type: json, value: null}}
          i: {type: OS::Heat::Value, properties: {type: string, value: false}}
        outputs:
          a: {value: {get_attr: [a, value]}}
          b: {value: {get_attr: [b, value]}}
          c: {value: {get_attr: [c, value]}}
          d: {value: {get_attr: [d, value]}}
          e: {value: {get_attr: [e, value]}}
          f: {value: {get_attr: [f, value]}}
          g: {value: {get_attr: [g, value]}}
          h: {value: {get_attr: [h, value]}}
          i: {value: {get_attr: [i, value]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        a: 12
        b: '1.5'
        c: 'TRUE'
        d:
          k: 1
        e:
        - 1
        - b
        f: null
        g: null
        h: null
        i: false
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {type: number, value: 12}}
          g: {type: OS::Heat::Value, properties: {value: [1]}}
        outputs:
          a: {value: {get_attr: [a, value]}}
          g: {value: {get_attr: [g, value]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        a: 12
        g:
        - 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {type: comma_delimited_list, value: "a,b"}}
        outputs:
          a: {value: {get_attr: [a, value]}}
    expect:
      refused: 400
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {type: json, value: [1]}}
        outputs:
          a: {value: {get_attr: [a, value]}}
    expect:
      refused: 400
- name: typed-value-at-run-time
  why: A value of the wrong type that comes from a resource fails its own resource.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          source: {type: OS::Heat::Value, properties: {value: word}}
          reader: {type: OS::Heat::Value, properties: {type: number, value: {get_attr: [source, value]}}}
    mentions:
    - reader
    expect:
      status: CREATE_FAILED
- name: test-resource-updates
  why: What each property of a TestResource does in an update.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, properties: {value: a}}
        outputs:
          o: {value: {get_attr: [probe, output]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: a
      resources:
        probe: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, properties: {value: a, update_replace: true}}
        outputs:
          o: {value: {get_attr: [probe, output]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: a
      resources:
        probe: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, properties: {value: b, update_replace: true}}
        outputs:
          o: {value: {get_attr: [probe, output]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: b
      resources:
        probe: ok since 3
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, properties: {value: 7}}
        outputs:
          o: {value: {get_attr: [probe, output]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: '7'
      resources:
        probe: ok since 3
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, properties: {value: null}}
        outputs:
          o: {value: {get_attr: [probe, output]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: test_string
      resources:
        probe: ok since 3
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, properties: {value: c, fail: true}}
        outputs:
          o: {value: {get_attr: [probe, output]}}
    expect:
      status: UPDATE_FAILED
      resources:
        probe: failed since 3
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, properties: {value: c}}
        outputs:
          o: {value: {get_attr: [probe, output]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: c
      resources:
        probe: ok since 7
- name: random-string-recipes
  why: The sequences add to the classes, and the old property sequence names a class.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          fixed: {type: OS::Heat::RandomString, properties: {length: 4, character_classes: [], character_sequences: [{sequence: x}]}}
          old: {type: OS::Heat::RandomString, properties: {length: 3, sequence: digits}}
          cut: {type: OS::Heat::RandomString, properties: {length: 2.9, character_classes: [], character_sequences: [{sequence: 7, min: 2}]}}
        outputs:
          fixed: {value: {get_attr: [fixed, value]}}
          reference: {value: {get_resource: fixed}}
          cut: {value: {get_attr: [cut]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        cut:
          value: '77'
        fixed: xxxx
        reference: xxxx
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          short: {type: OS::Heat::RandomString, properties: {length: 1, character_sequences: [{sequence: x}]}}
    expect:
      refused: 400
- name: random-string-is-kept
  why: Only a change of a property makes a new string. Writing a default out is no change.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          key: {type: OS::Heat::RandomString}
    expect:
      status: CREATE_COMPLETE
      resources:
        key: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          key: {type: OS::Heat::RandomString, properties: {length: 32}, metadata: {a: b}}
    expect:
      status: UPDATE_COMPLETE
      resources:
        key: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          key: {type: OS::Heat::RandomString, properties: {length: "32"}}
    expect:
      status: UPDATE_COMPLETE
      resources:
        key: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          key: {type: OS::Heat::RandomString, properties: {salt: a}}
    expect:
      status: UPDATE_COMPLETE
      resources:
        key: ok since 4
- name: none-takes-anything
  why: None reads nothing of its declaration, and no change touches it.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          nothing: {type: OS::Heat::None, properties: {a: 1}, update_policy: {any: 1}, deletion_policy: Snapshot}
        outputs:
          o: {value: {get_attr: [nothing, a, b]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: null
      resources:
        nothing: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          nothing: {type: OS::Heat::None, properties: {b: 2}}
    expect:
      status: UPDATE_COMPLETE
      resources:
        nothing: ok since 1
- name: none-does-not-evaluate
  why: A function that would fail does not matter in the properties of None.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          nothing: {type: OS::Heat::None, properties: {a: {get_param: ghost}}}
    expect:
      status: CREATE_COMPLETE
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          nothing: {type: OS::Heat::None, properties: {a: {str_split: [",", a, 3]}}}
    expect:
      status: CREATE_COMPLETE
- name: chain-updates
  why: A chain changes in place for its list, and is replaced for its other properties.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::TestResource, OS::Heat::Value], resource_properties: {value: a}}}
        outputs:
          one: {value: {get_attr: [chain, resource.0.output]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        one: a
      resources:
        chain: ok since 1
        chain/0: ok since 1
        chain/1: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::TestResource, OS::Heat::TestResource, OS::Heat::Value], resource_properties: {value: a}}}
        outputs:
          one: {value: {get_attr: [chain, resource.2.value]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        one: a
      resources:
        chain: ok since 1
        chain/0: ok since 1
        chain/1: ok since 2
        chain/2: ok since 2
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::TestResource], resource_properties: {value: b}}}
        outputs:
          all: {value: {get_attr: [chain, output]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        all:
        - b
      resources:
        chain: ok since 3
        chain/0: ok since 3
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [], resource_properties: {value: b}}}
        outputs:
          refs: {value: {get_attr: [chain, refs]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        refs: []
      resources:
        chain: ok since 3
- name: chain-faults
  why: A chain checks the names of its links' properties and attributes.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::TestResource], resource_properties: {colour: red}}}
    mentions:
    - colour
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::TestResource]}}
        outputs:
          o: {value: {get_attr: [chain, colour]}}
    mentions:
    - colour
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::TestResource]}}
        outputs:
          o: {value: {get_attr: [chain, resource.4.output]}}
          p: {value: {get_attr: [chain, refs, 9]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: <error>
        p: null
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::TestResource]}}
        outputs:
          o: {value: {get_attr: [chain, attributes]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: <error>
- name: chain-stops-at-a-failure
  why: A link is not begun until the one before it is complete.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::None, OS::Heat::TestResource, OS::Heat::None], resource_properties: {fail: true}}}
    expect:
      status: CREATE_FAILED
      resources:
        chain: failed since 1
        chain/0: ok since 1
        chain/1: failed
- name: policies-of-plain-resources
  why: Only groups have an update policy, and no built-in type has snapshots.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, update_policy: {rolling_update: {}}}
    mentions:
    - rolling_update
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, deletion_policy: Snapshot}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, update_policy: {a: 1}}
      files:
        child.yaml: |+
          heat_template_version: 2021-04-16

    expect:
      refused: 400
- name: external-needs-no-properties
  why: An external resource is not checked for the properties that would make it.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          old: {type: OS::Heat::Value, external_id: abc}
        outputs:
          o: {value: {get_resource: old}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: abc
