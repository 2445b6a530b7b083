- name: rollback-through-a-provider
  why: A failed update is rolled back inside the nested stack.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {word: a}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
      disable_rollback: false
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: a
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {word: b, fail: true}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
    expect:
      status: ROLLBACK_COMPLETE
      outputs:
        o: a
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 2
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {word: c}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: c
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 2
- name: rollback-of-a-provider-file
  why: A rollback gets the old text of a provider.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {word: a}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
      disable_rollback: false
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: a
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - update:
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: true}}
          outputs:
            o: {value: {get_attr: [second, output]}}
            extra: {value: 1}
    expect:
      status: ROLLBACK_COMPLETE
      outputs:
        o: a
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 2
- name: replacement-inside
  why: A replacement in a nested stack leaves the rest alone.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {salt: a}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {salt: b}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 1
        inner/first: ok since 2
        inner/second: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {salt: b}, metadata: {a: 1}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 1
        inner/first: ok since 2
        inner/second: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {salt: b, word: d}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 1
        inner/first: ok since 2
        inner/second: ok since 1
- name: suspend-and-resume
  why: Suspend, resume and check go through providers and chains.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {}}
          chain: {type: OS::Heat::ResourceChain, properties: {resources: [OS::Heat::TestResource, OS::Heat::RandomString]}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: d
      resources:
        chain: ok since 1
        chain/0: ok since 1
        chain/1: ok since 1
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - action: suspend
    expect:
      status: SUSPEND_COMPLETE
      outputs:
        o: d
      resources:
        chain: suspended since 1
        chain/0: suspended since 1
        chain/1: suspended since 1
        inner: suspended since 1
        inner/first: suspended since 1
        inner/second: suspended since 1
  - update: {}
    expect:
      refused: 400
  - action: resume
    expect:
      status: RESUME_COMPLETE
      outputs:
        o: d
      resources:
        chain: ok since 1
        chain/0: ok since 1
        chain/1: ok since 1
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - action: check
    expect:
      status: CHECK_COMPLETE
      outputs:
        o: d
      resources:
        chain: ok since 1
        chain/0: ok since 1
        chain/1: ok since 1
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
- name: unhealthy-inside
  why: A resource marked unhealthy in a nested stack is replaced by the next update.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - mark_unhealthy: inner/first
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 1
        inner/first: failed since 1
        inner/second: ok since 1
  - update: {}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 1
        inner/first: ok since 3
        inner/second: ok since 1
- name: unhealthy-provider
  why: A provider that is marked unhealthy is replaced as a whole.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, properties: {}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - mark_unhealthy: inner
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: failed since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - update: {}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 3
        inner/first: ok since 3
        inner/second: ok since 3
- name: unhealthy-built-in-types
  why: Each built-in type is replaced once it is marked unhealthy.
  differs: Heat does not replace None.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          key: {type: OS::Heat::RandomString}
          value: {type: OS::Heat::Value, properties: {value: 1}}
          nothing: {type: OS::Heat::None}
    expect:
      status: CREATE_COMPLETE
      resources:
        key: ok since 1
        nothing: ok since 1
        value: ok since 1
  - mark_unhealthy: key
    expect:
      status: CREATE_COMPLETE
      resources:
        key: failed since 1
        nothing: ok since 1
        value: ok since 1
  - mark_unhealthy: value
    expect:
      status: CREATE_COMPLETE
      resources:
        key: failed since 1
        nothing: ok since 1
        value: failed since 1
  - mark_unhealthy: nothing
    expect:
      status: CREATE_COMPLETE
      resources:
        key: failed since 1
        nothing: failed since 1
        value: failed since 1
  - update: {}
    expect:
      status: UPDATE_COMPLETE
      resources:
        key: ok since 5
        nothing: ok since 5
        value: ok since 5
- name: provider-becomes-a-chain
  why: A change between kinds of nested stack is a replacement.
  track: true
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
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
    expect:
      status: CREATE_COMPLETE
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: OS::Heat::ResourceChain, properties: {resources: [child.yaml]}}
    expect:
      status: UPDATE_COMPLETE
      resources:
        inner: ok since 2
        inner/0: ok since 2
        inner/0/first: ok since 2
        inner/0/second: ok since 2
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: child.yaml}}}
    expect:
      status: UPDATE_COMPLETE
      resources:
        inner: ok since 3
        inner/0: ok since 3
        inner/0/first: ok since 3
        inner/0/second: ok since 3
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml}
    expect:
      status: UPDATE_COMPLETE
      resources:
        inner: ok since 4
        inner/first: ok since 4
        inner/second: ok since 4
- name: provider-under-a-condition
  why: A provider comes and goes with its condition.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        parameters:
          wanted: {type: boolean}
        resources:
          inner: {type: child.yaml, properties: {}, condition: {get_param: wanted}}
        outputs:
          o: {value: {if: [{get_param: wanted}, {get_attr: [inner, o]}, none]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
      parameters:
        wanted: false
    expect:
      status: CREATE_COMPLETE
      outputs:
        o: none
      resources: {}
  - update:
      parameters:
        wanted: true
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: d
      resources:
        inner: ok since 2
        inner/first: ok since 2
        inner/second: ok since 2
  - update:
      parameters:
        wanted: false
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: none
      resources: {}
- name: structured-values
  why: Lists and maps pass through two levels of templates.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: mid.yaml, properties: {doc: {a: [1, {b: null}]}, items: [x, " y", ""], amount: "1.50", flag: "true"}}
        outputs:
          o: {value: {get_attr: [inner, leaf]}}
      files:
        mid.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json}
            items: {type: comma_delimited_list}
            amount: {type: number}
            flag: {type: boolean}
          resources:
            leaf: {type: leaf.yaml, properties: {doc: {get_param: doc}, items: {get_param: items}, amount: {get_param: amount}, flag: {get_param: flag}, as_text: {get_param: flag}, list_as_json: {get_param: items}}}
          outputs:
            leaf: {value: {get_attr: [leaf]}}
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json}
            items: {type: comma_delimited_list}
            amount: {type: number}
            flag: {type: boolean}
            as_text: {type: string}
            list_as_json: {type: json}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
            flag: {value: {get_param: flag}}
            as_text: {value: {get_param: as_text}}
            list_as_json: {value: {get_param: list_as_json}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o:
          as_text: 'True'
          items:
          - x
          - ' y'
          - ''
          amount: 1.5
          doc:
            a:
            - 1
            - b: null
          flag: true
          list_as_json:
          - x
          - ' y'
          - ''
- name: wrong-shapes
  why: A property must have the shape of its parameter.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: leaf.yaml, properties: {doc: 5}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json, default: {}}
            items: {type: comma_delimited_list, default: []}
            amount: {type: number, default: 1}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: leaf.yaml, properties: {items: 5}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json, default: {}}
            items: {type: comma_delimited_list, default: []}
            amount: {type: number, default: 1}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: leaf.yaml, properties: {items: {a: b}}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json, default: {}}
            items: {type: comma_delimited_list, default: []}
            amount: {type: number, default: 1}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: leaf.yaml, properties: {amount: [1]}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json, default: {}}
            items: {type: comma_delimited_list, default: []}
            amount: {type: number, default: 1}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: leaf.yaml, properties: {doc: ""}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json, default: {}}
            items: {type: comma_delimited_list, default: []}
            amount: {type: number, default: 1}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o:
          items: []
          amount: 1
          doc: ''
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: leaf.yaml, properties: {items: [{a: [1, x], b: {c: d}}]}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json, default: {}}
            items: {type: comma_delimited_list, default: []}
            amount: {type: number, default: 1}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o:
          items:
          - .member.0.a=[1
          - ' ''x'']'
          - '.member.0.b={''c'': ''d''}'
          amount: 1
          doc: {}
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: leaf.yaml, properties: {amount: true}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json, default: {}}
            items: {type: comma_delimited_list, default: []}
            amount: {type: number, default: 1}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o:
          items: []
          amount: true
          doc: {}
- name: text-that-is-not-json
  why: Text for a json parameter must be JSON.
  differs: Heat accepts it, and then fails the stack.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: leaf.yaml, properties: {doc: "{broken"}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        leaf.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            doc: {type: json, default: {}}
            items: {type: comma_delimited_list, default: []}
            amount: {type: number, default: 1}
          outputs:
            doc: {value: {get_param: doc}}
            items: {value: {get_param: items}}
            amount: {value: {get_param: amount}}
    expect:
      refused: 400
- name: reference-of-other-kinds
  why: OS::stack_id may be any value.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: a.yaml}
          b: {type: b.yaml}
          g: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: a.yaml}}}
        outputs:
          a: {value: {get_resource: a}}
          b: {value: {get_resource: b}}
          g: {value: {get_attr: [g, refs]}}
          all: {value: {get_attr: [a]}}
      files:
        a.yaml: |
          heat_template_version: 2021-04-16
          outputs:
            OS::stack_id: {value: [1]}
        b.yaml: |
          heat_template_version: 2021-04-16
          outputs:
            OS::stack_id: {value: null}
    expect:
      status: CREATE_COMPLETE
      outputs:
        a:
        - 1
        all:
          OS::stack_id:
          - 1
        b: null
        g:
        - - 1
        - - 1
- name: reaching-through-levels
  why: resource.NAME attributes go through several levels, groups and chains.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          outer: {type: mid.yaml}
        outputs:
          a: {value: {get_attr: [outer, resource.inner.resource.first.output]}}
          b: {value: {get_attr: [outer, resource.inner, resource.first, output]}}
          c: {value: {get_attr: [outer, resource.group.o]}}
          d: {value: {get_attr: [outer, resource.group.resource.1.o]}}
          e: {value: {get_attr: [outer, resource.]}}
          f: {value: {get_attr: [outer, resource.inner.o, 0]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
        mid.yaml: |
          heat_template_version: 2021-04-16
          resources:
            inner: {type: child.yaml}
            group: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: child.yaml, properties: {word: "m%index%"}}}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        a: d
        b: d
        c:
        - m0
        - m1
        d: m1
        e: <error>
        f: d
- name: references-without-an-id
  why: What get_resource and show give for the built-in types.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          pause: {type: OS::Heat::Delay}
          probe: {type: OS::Heat::TestResource}
          nothing: {type: OS::Heat::None}
          inner: {type: child.yaml}
        outputs:
          pause: {value: {get_resource: pause}}
          all: {value: {get_attr: [pause]}}
          probe: {value: {get_attr: [probe, show]}}
          nothing: {value: {get_attr: [nothing, show]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        all: {}
        nothing: null
        pause: pause
        probe: null
      resources:
        inner: ok since 1
        inner/first: ok since 1
        inner/second: ok since 1
        nothing: ok since 1
        pause: ok
        probe: ok since 1
- name: metadata-reaches-the-facade
  why: A change of metadata alone reaches a nested template that reads it.
  differs: Heat reports success, and the nested stack keeps the old metadata.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, metadata: {k: a}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            seen: {type: OS::Heat::Value, properties: {value: {resource_facade: metadata}}}
          outputs:
            o: {value: {get_attr: [seen, value]}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o:
          k: a
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: child.yaml, metadata: {k: b}}
        outputs:
          o: {value: {get_attr: [inner, o]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o:
          k: b
- name: script-changes
  why: A change to a file that a nested template reads updates what reads it.
  track: true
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
            reader: {type: OS::Heat::TestResource, properties: {update_replace_value: {get_file: run.sh}}}
            other: {type: OS::Heat::TestResource}
        run.sh: one
    expect:
      status: CREATE_COMPLETE
      resources:
        inner: ok since 1
        inner/other: ok since 1
        inner/reader: ok since 1
  - update:
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            reader: {type: OS::Heat::TestResource, properties: {update_replace_value: {get_file: run.sh}}}
            other: {type: OS::Heat::TestResource}
        run.sh: two
    expect:
      status: UPDATE_COMPLETE
      resources:
        inner: ok since 1
        inner/other: ok since 1
        inner/reader: ok since 2
- name: retained-and-removed
  why: A resource is removed from a nested template, whatever its deletion policy.
  track: true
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
            a: {type: OS::Heat::TestResource, deletion_policy: Retain}
            b: {type: OS::Heat::TestResource}
    expect:
      status: CREATE_COMPLETE
      resources:
        inner: ok since 1
        inner/a: ok since 1
        inner/b: ok since 1
  - update:
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          resources:
            b: {type: OS::Heat::TestResource}
    expect:
      status: UPDATE_COMPLETE
      resources:
        inner: ok since 1
        inner/b: ok since 1
  - update:
      files:
        child.yaml: |+
          heat_template_version: 2021-04-16

    expect:
      status: UPDATE_COMPLETE
      resources:
        inner: ok since 1
- name: chain-in-a-group
  why: Each member of a group may be a chain, with the index in its properties.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          g: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: OS::Heat::ResourceChain, properties: {resources: [child.yaml, My::Link], concurrent: true, resource_properties: {word: "w%index%"}}}}}
        outputs:
          o: {value: {get_attr: [g, o]}}
      files:
        child.yaml: |
          heat_template_version: 2021-04-16
          parameters:
            word: {type: string, default: d}
            fail: {type: boolean, default: false}
            salt: {type: string, default: s}
          resources:
            first: {type: OS::Heat::TestResource, properties: {value: {get_param: word}, update_replace_value: {get_param: salt}}}
            second: {type: OS::Heat::TestResource, properties: {value: {get_attr: [first, output]}, fail: {get_param: fail}}}
          outputs:
            o: {value: {get_attr: [second, output]}}
      environment:
        resource_registry:
          My::Link: child.yaml
    expect:
      status: CREATE_COMPLETE
      outputs:
        o:
        - - w0
          - w0
        - - w1
          - w1
- name: cloudformation-provider
  why: A CloudFormation template can be a provider.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          inner: {type: old.template, properties: {Size: "2", Names: [a, b]}}
        outputs:
          o: {value: {get_attr: [inner]}}
      files:
        old.template: |
          HeatTemplateFormatVersion: "2012-12-12"
          Parameters:
            Size: {Type: Number}
            Names: {Type: CommaDelimitedList}
          Outputs:
            Size: {Value: {Ref: Size}}
            Names: {Value: {Ref: Names}}
    expect:
      status: CREATE_COMPLETE
      outputs:
        o:
          Names:
          - a
          - b
          Size: 2
- name: empty-value
  why: An empty string as the new value of a TestResource.
  differs: Heat reports success and keeps the old value.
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
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          probe: {type: OS::Heat::TestResource, properties: {value: ""}}
        outputs:
          o: {value: {get_attr: [probe, output]}}
    expect:
      status: UPDATE_COMPLETE
      outputs:
        o: ''
- name: reference-where-a-list-belongs
  why: A reference is a string, and so no list or map.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::TestResource}
          b: {type: OS::Heat::RandomString, properties: {character_classes: {get_resource: a}}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::TestResource}
          b: {type: OS::Heat::RandomString, properties: {length: {get_resource: a}}}
    expect:
      refused: 400
- name: bad-key-beside-a-reference
  why: A bad key or value in a property that also reads a resource.
  differs: Heat accepts both, makes the other resources, and then fails the stack.
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {value: 0}}
          b: {type: OS::Heat::TestResource, properties: {action_wait_secs: {create: {get_attr: [a, value]}, lunch: 1}}}
    expect:
      refused: 400
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {value: 1}}
          b: {type: OS::Heat::RandomString, properties: {character_classes: [{min: {get_attr: [a, value]}, class: emoji}]}}
    expect:
      refused: 400
- name: bad-value-from-a-resource
  why: A value that comes from a resource is checked when it is known.
  differs: In step 3 Heat marks b as failed, though it has not touched it.
  track: true
  steps:
  - create:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {value: 513}}
          b: {type: OS::Heat::RandomString, properties: {length: {get_attr: [a, value]}}}
    mentions:
    - length
    expect:
      status: CREATE_FAILED
      resources:
        a: ok since 1
        b: failed
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {value: 5}}
          b: {type: OS::Heat::RandomString, properties: {length: {get_attr: [a, value]}}}
    expect:
      status: UPDATE_COMPLETE
      resources:
        a: ok since 1
        b: ok since 2
  - update:
      template: |
        heat_template_version: 2021-04-16
        resources:
          a: {type: OS::Heat::Value, properties: {value: x}}
          b: {type: OS::Heat::RandomString, properties: {length: {get_attr: [a, value]}}}
    expect:
      status: UPDATE_FAILED
      resources:
        a: ok since 1
        b: ok since 2
