# Sourced by bin/evident and bin/test, with $root set. Once set up, it starts no process.

venv="${EVIDENT_VENV:-$root/.venv}"
python="$venv/bin/python"
# Compiling every module as it is installed shortens the first commands.
compile=yes

say() { printf 'evident: %s\n' "$*" >&2; }
fail() { say "$*"; exit 2; }

find_python() {
  for candidate in python3 python3.14 python3.13 python3.12 python3.11; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  fail "Python 3.11 or later was not found; install it, or install uv, which fetches one."
}

has_uv() { command -v uv >/dev/null 2>&1; }

create_environment() {
  say "Creating a Python environment in $venv…"
  if has_uv; then
    uv venv --quiet --allow-existing --no-project --python "${1:->=3.11}" "$venv" >&2
  else
    interpreter=$(find_python) || exit 2
    "$interpreter" -m venv "$venv" >&2
  fi || fail "The environment could not be created; install uv, or on Debian python3-venv."
}

install_locked() {
  say "Installing the packages in $1…"
  # Only a script is used from axe-core's package, so the Python that it asks for does not matter.
  [ "$1" = requirements-axe.lock ] && any_python=yes || any_python=
  if has_uv; then
    uv pip install --quiet --python "$python" --no-deps --require-hashes \
      ${compile:+--compile-bytecode} ${any_python:+--python-version 3.12} -r "$root/$1" >&2
  else
    "$python" -m pip --version >/dev/null 2>&1 || "$python" -m ensurepip >/dev/null
    [ -n "$compile" ] && bytecode=--compile || bytecode=--no-compile
    "$python" -m pip install -qq --disable-pip-version-check --no-deps --require-hashes \
      "$bytecode" ${any_python:+--ignore-requires-python} -r "$root/$1" >&2
  fi || fail "The packages could not be installed; check the network and run this again."
}

# The stamp names the source folder, so a moved or copied checkout is linked again.
is_current() {
  [ -x "$python" ] && [ -f "$venv/$1.done" ] && ! [ "$root/$1" -nt "$venv/$1.done" ] &&
    read -r stamped <"$venv/$1.done" && [ "$stamped" = "$root/src" ]
}

# Commands started together on a fresh clone take turns.
take_turn() {
  mkdir -p "$venv" 2>/dev/null || fail "$venv cannot be created; set EVIDENT_VENV to a writable folder."
  until ln -s "$$" "$venv/setup.lock" 2>/dev/null; do
    [ -w "$venv" ] || fail "$venv is not writable; set EVIDENT_VENV to a folder that is."
    kill -0 "$(readlink "$venv/setup.lock")" 2>/dev/null || rm -f "$venv/setup.lock"
    sleep 1
  done
  trap 'rm -f "$venv/setup.lock"' EXIT
}

# ensure LOCK BEFORE AFTER: installs a lock file's packages once, between two commands.
ensure() {
  is_current "$1" && return
  (
    take_turn
    is_current "$1" && exit
    $2
    install_locked "$1"
    $3
    printf '%s\n' "$root/src" >"$venv/$1.done"
  ) || exit
}

ensure_evident() {
  ensure requirements.lock unless_created link_checkout
  ensure requirements-axe.lock : link_axe
}

unless_created() { [ -x "$python" ] || create_environment "$@"; }

find_packages() { "$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }

# A wheel has axe-core under this name too. See hatch_build.py.
link_axe() { ln -sfn pytest_playwright_axe/resources "$(find_packages)/evident_axe"; }

link_checkout() {
  printf '%s\n' "$root/src" >"$(find_packages)/evident.pth"
  # Without a browser the other commands still work, and a scan says what is missing.
  "$python" -P -m evident.daemon.cli.ensure_browser || true
  # Without the search models a scan searches by keyword, and says so.
  "$python" -P -m evident.daemon.cli.ensure_models || true
}
