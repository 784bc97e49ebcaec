# Shared by the scripts that use another system's Python. Sourced, not run.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
python_version=3.12

# require ADVICE PROGRAM...
require() {
  local advice=$1 program
  for program in "${@:2}"; do
    command -v "$program" >/dev/null || { echo "$0 needs $program: $advice" >&2; exit 2; }
  done
}

# conda_packages FOLDER PLATFORM PACKAGE...
conda_packages() {
  require "see docs/installing.md" micromamba
  micromamba create --quiet --yes --prefix "$1" --platform "$2" \
    --override-channels --channel conda-forge "${@:3}"
}

# wheels FOLDER PLATFORM ARGUMENT...: the project's dependencies, as that platform's wheels
wheels() {
  require "pip install uv" uv
  uv pip install --quiet --target "$1" --python-platform "$2" --python-version "$python_version" \
    --only-binary :all: --link-mode copy --requirements "$root/pyproject.toml" "${@:3}"
}

# copy_tree FOLDER: the working tree as it is now, so that it can be edited during a long run
copy_tree() {
  rm -rf "$1"
  mkdir -p "$1"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --create --null --ignore-failed-read --files-from - | tar -C "$1" --extract
}
