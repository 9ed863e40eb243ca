# The manual as a static site, which `make site` builds in build/site.
# The site loads nothing from other hosts, and building it fetches nothing.

site_name: Shoal
site_description: Batches of reinforcement-learning environments, stepped in C
site_dir: build/site
use_directory_urls: false  # so that the pages also open as files

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the theme's fonts would come from another host
  icon:
    logo: material/fish
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

extra_css: [site.css]
hooks: [scripts/linked_sources.py]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      enable_inventory: false
      handlers:
        python:
          paths: [python]
          options:
            allow_inspection: false  # read the sources, so that no build or extra is needed
            docstring_options:
              warn_missing_types: false
            docstring_section_style: list
            filters: ["!^_", "^__call__$"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Getting started:
      - Overview: index.md
      - First steps: getting-started.md
      - Installing: install.md
      - Examples: examples.md
  - How-to:
      - Frameworks:
          - Porting your code: porting.md
          - JAX: jax.md
          - PyTorch: torch.md
          - gymnasium.make: one-env.md
          - Moving from EnvPool: envpool.md
          - Training libraries: clients.md
          - PettingZoo: pettingzoo.md
      - Features:
          - Wrappers: wrappers.md
          - Fast physics: fast-physics.md
          - Pixels: pixels.md
          - Domain randomisation: randomisation.md
          - Named state: state.md
          - Snapshots: snapshots.md
          - Several players: players.md
      - Scaling up:
          - GPUs: gpu.md
          - Ray: ray.md
      - Your own code:
          - Python envs: python-envs.md
          - "Tutorial: an env in C": tutorial.md
          - Envs in C: own-envs.md
          - Ops and kernels: ops.md
  - Envs:
      - All envs: envs.md
      - Atari: envs/atari.md
      - MuJoCo: envs/mujoco.md
      - dm_control: envs/dm_control.md
      - Classic control: envs/classic_control.md
      - Box2D: envs/box2d.md
      - Toy text: envs/toy_text.md
      - Minigrid: envs/minigrid.md
      - BabyAI: envs/babyai.md
      - Craftax: envs/craftax.md
      - MinAtar: envs/minatar.md
      - bsuite and misc: envs/gymnax.md
      - Pgx's games: envs/pgx.md
      - MPE2: envs/mpe2.md
  - Reference:
      - API: api.md
      - Command line: cli.md
      - Performance: performance.md
      - Credits: credits.md
  - Internals:
      - Architecture: architecture.md
      - Implementation notes: implementation.md
      - XLA's stages: stages.md
      - Comparisons: comparisons.md
      - Checks and make targets: checks.md
