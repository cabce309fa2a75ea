#!/usr/bin/env bash
# Install the last patch of each minor release of TensorFlow, as a user would get it, for tools/record_releases.py.
# Usage: tools/release_environments.sh FOLDER [RELEASE...]     (needs micromamba and uv; about 35 GB for all)
# Each interpreter ends up at FOLDER/RELEASE/bin/python.
set -euo pipefail
folder=$1
shift
[ $# -gt 0 ] || set -- 1.15 2.{0..22}

for release in "$@"; do
  case $release in
    1.15 | 2.[01]) python=3.7 extras=('protobuf<3.21' 'h5py<3') ;;
    2.[2-7]) python=3.8 extras=('protobuf<3.21') ;;
    2.[89] | 2.1[0-3]) python=3.10 extras=('protobuf<3.21' 'numpy<2') ;;
    2.14) python=3.11 extras=('numpy<2') ;;
    *) python=3.11 extras=() ;;
  esac
  base=$folder/python-$python
  [ -x "$base/bin/python" ] || micromamba create --quiet --yes --prefix "$base" --channel conda-forge "python=$python" pip
  "$base/bin/python" -m venv "$folder/$release"
  if [ $python = 3.7 ]; then  # uv does not serve it
    "$base/bin/python" -m pip --python "$folder/$release/bin/python" install --quiet --only-binary grpcio \
      "tensorflow==$release.*" "${extras[@]}"
  else
    uv pip install --quiet --python "$folder/$release/bin/python" "tensorflow==$release.*" "${extras[@]}"
  fi
done
