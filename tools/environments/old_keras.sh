#!/usr/bin/env bash
# Build the old releases of Keras that the tools/record_keras*.py scripts record from.
# Usage: tools/environments/old_keras.sh FOLDER     (needs micromamba)
# The interpreters end up at FOLDER/tf*/bin/python. Standalone Keras and Theano are folders for PYTHONPATH.
set -euo pipefail
mkdir -p "$1"
cd "$1"

interpreter() {
  local name=$1 python=$2
  shift 2
  if [ ! -x "$name/bin/python" ]; then
    micromamba create --quiet --yes --prefix "$PWD/$name" --channel conda-forge "python=$python" pip
  fi
  "$name/bin/python" -m pip install --quiet "$@"
}

interpreter tf012 3.6 tensorflow==0.12.1 numpy==1.12.1 protobuf==3.6.1
interpreter tf115 3.7 tensorflow==1.15.5 'protobuf<3.21' 'h5py<3' scipy pyyaml six
interpreter tf23 3.8 tensorflow-cpu==2.3.4 'protobuf<3.21' pyyaml scipy==1.4.1
interpreter tf213 3.10 tensorflow-cpu==2.13.1
interpreter tf215 3.11 tensorflow-cpu==2.15.1

for version in 1.0.4 1.0.5 1.0.6 1.0.7 1.0.8 1.2.2 2.0.8 2.1.6 2.2.4 2.3.1; do
  tf115/bin/python -m pip install --quiet --no-deps --target "keras-$version" "keras==$version"
done
tf115/bin/python -m pip install --quiet --no-deps --target theano Theano==1.0.5
tf115/bin/python -m pip install --quiet --no-deps --target data-2018 scikit-learn==0.19.2 pandas==0.23.4 scipy==1.1.0 \
  pillow==5.4.1 python-dateutil==2.8.2 pytz==2018.9 pyyaml==5.4.1
for version in 3.0.5 3.4.1 3.10.0; do
  tf215/bin/python -m pip install --quiet --no-deps --target "keras-$version" "keras==$version" dm-tree
done
