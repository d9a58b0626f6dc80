$schema: https://json-schema.org/draft/2020-12/schema
description: The keys that config/README.md explains.
# `x-coerce` gives the values inside a mapping their types too, since --config passes them as text.
type: object
additionalProperties: false
properties:
  data: { type: string, minLength: 1 }
  name: { type: [string, "null"] }
  seed: &seed { type: integer, minimum: 0, maximum: 4294967295 }
  locked: { type: boolean }
  container: { type: [string, "null"], minLength: 1 }
  backbone:
    title: auto, resnet18, resnet50, paper or timm/NAME
    type: string
    pattern: ^(auto|resnet18|resnet50|paper|timm/\w[\w.-]*)$
  features: { type: [string, "null"], minLength: 1 }
  weights: { type: [string, "null"], minLength: 1 }
  image_size: { type: [integer, "null"], minimum: 8, maximum: 512 }
  device: { enum: [auto, cpu, cuda, mps] }
  precision: { enum: [mixed, full, bfloat16] }
  head: { enum: [paper, none] }
  head_epochs: { type: integer, minimum: 1 }
  backbone_recipe: { enum: [standard, fast] }
  backbone_epochs: { type: integer, minimum: 1 }
  training_threads: { type: integer, minimum: 1 }
  n_pos: { type: array, minItems: 1, uniqueItems: true, items: { title: whole numbers from 2 or the word whole, type: [integer, string], minimum: 2, pattern: ^whole$ } }
  n_neg: { type: integer, minimum: 2 }
  trials: { type: integer, minimum: 1 }
  folds: { type: integer, minimum: 2 }
  alphas: { type: array, minItems: 1, uniqueItems: true, items: { type: number, exclusiveMinimum: 0, maximum: 1000000 } }
  shards: { type: integer, minimum: 1, maximum: 1000 }
  methods:
    type: [object, "null"]
    additionalProperties:
      type: [string, object]
      required: [class]
      additionalProperties: false
      properties:
        class: { type: string }
        parameters: { type: object }
        grid: { type: object, additionalProperties: { type: array, minItems: 1 } }
        environment: { type: string, pattern: "\\.ya?ml$" }
        label: { type: string, minLength: 1 }
        timed: { enum: [true, false, "true", "false", "True", "False"], title: true or false }
  metrics: { type: [array, "null"], items: { type: string } }
  contrasts:
    type: [array, "null"]
    items:
      title: pairs, as in [[METHOD, BASELINE]]
      type: array
      minItems: 2
      maxItems: 2
      items: { type: string }
  show: { type: [array, "null"], minItems: 1, uniqueItems: true, items: { type: string } }
  labels:
    type: [object, "null"]
    x-coerce: true
    additionalProperties: { type: string, minLength: 1 }
  figures:
    type: [object, "null"]
    x-coerce: true
    additionalProperties: false
    properties:
      width: { type: number, minimum: 3, maximum: 7, title: inches from 3 to 7 }
      style: { type: [string, "null"], minLength: 1 }
      formats: { type: array, minItems: 1, uniqueItems: true, items: { enum: [pdf, svg, png] } }
      colours: { type: [object, "null"], x-coerce: true, additionalProperties: { type: string } }
  seeds: { type: array, minItems: 1, uniqueItems: true, items: *seed }
  backbones:
    type: [array, "null"]
    minItems: 1
    uniqueItems: true
    items:
      title: resnet18, resnet50, paper or timm/NAME
      type: string
      pattern: ^(resnet18|resnet50|paper|timm/\w[\w.-]*)$
  datasets:
    type: [object, "null"]
    additionalProperties:
      title: "{table: FILE, label: COLUMN}, or {features: FILE}"
      type: object
      additionalProperties: false
      if: { required: [features] }
      then:
        title: features and positive, or else a table
        propertyNames: { enum: [features, positive] }
      else:
        title: "{table: FILE, label: COLUMN}, or {features: FILE}"
        required: [table, label]
      properties:
        table: { type: string, minLength: 1 }
        features: { type: string, minLength: 1 }
        label: &column { type: [string, integer] }
        positive: { type: [string, number, boolean] }
        ignore: { type: [array, string], items: *column }
        group: { title: a column's name or false, type: [string, integer, boolean], not: { const: true } }
        test: { type: string, minLength: 1 }
        reading:
          title: the library's reading options, apart from label, positive and group
          type: object
          propertyNames: { not: { enum: [label, positive, group, groups] } }
  splits: { type: integer, minimum: 2, maximum: 1000 }
  timing_sizes: { type: array, minItems: 1, uniqueItems: true, items: { type: integer, minimum: 10, maximum: 10000000 } }
  timing_repeats: { type: integer, minimum: 1 }
  timing_budget: { type: number, exclusiveMinimum: 0 }
  max_runs: { type: [integer, "null"], minimum: 2 }
  runs:
    type: [object, "null"]
    x-coerce: true
    additionalProperties: { type: integer, minimum: 2 }
  cache: { type: [string, "null"], minLength: 1 }
  download_timeout: { type: number, exclusiveMinimum: 0 }
  sources:
    type: array
    minItems: 1
    items:
      type: object
      propertyNames: { enum: [archive, train, test] }
      if: { required: [archive] }
      then: { maxProperties: 1 }
      else: { required: [train, test] }
      additionalProperties:
        type: object
        additionalProperties: false
        required: [url, sha256]
        properties:
          url: { type: string, pattern: "^https?://" }
          sha256: { type: string, pattern: "^[0-9a-f]{64}$" }
