# TensorFlow 1.15, for lesson 1's tf1_python, --python and --reference-python. Linux, Windows or an Intel Mac.
#   conda env create --file environment-tf1.yml
#   conda run --name tfdebugkit-tf1 python -c "import sys; print(sys.executable)"
name: tfdebugkit-tf1
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.7
  - pip
  - pip:
      - tensorflow==1.15.5
      - protobuf<3.21
