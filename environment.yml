# The route for conda, and for Windows. The dependencies themselves are listed in pyproject.toml.
name: tfdebugkit
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[test]
