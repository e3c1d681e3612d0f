# What the scripts/check-* that need root share: fresh roots, and commands in them. To be sourced.
# shellcheck disable=SC2034,SC2154 # its variables are theirs too
self=$(realpath "$0")
checkout=$(dirname "$(dirname "$self")")
system_path=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
# Every process and mount of a command ends with these namespaces.
apart=(unshare --mount --pid --fork --kill-child --mount-proc)
patience=120

say() { printf '%5d s  %s\n' "$SECONDS" "$*"; }
fail() {
  echo "${self##*/}: $*" >&2
  exit 1
}

# await WHAT COMMAND...
await() {
  local what=$1 deadline=$((SECONDS + patience))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || fail "gave up waiting until $what"
    sleep 0.2
  done
}

# answers URL [SECONDS]
answers() { curl --fail --silent --noproxy '*' --output /dev/null --max-time "${2:-2}" "$1"; }
has_ended() { ! kill -0 "$1" 2>/dev/null; }
new_secret() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }

# need_program PROGRAM PACKAGE: unless it is on the PATH, it comes from conda-forge into build/PROGRAM.
need_program() {
  PATH=$PATH:$checkout/build/$1/bin
  ! command -v "$1" >/dev/null || return 0
  command -v micromamba >/dev/null || fail "put $1, or micromamba, on the PATH"
  micromamba create -q -y -p "$checkout/build/$1" -c conda-forge "$2" >&2
}

# Makes the folder $work, which is deleted at the end.
begin_work() {
  local program
  ((EUID == 0)) || fail "it makes roots and namespaces, so run it as root"
  for program in curl debootstrap ip jq; do
    command -v "$program" >/dev/null || fail "run: apt-get install curl debootstrap iproute2 jq"
  done
  umask 022
  work=$(mktemp -d "${TMPDIR:-/var/tmp}/tenure-check.XXXXXX")
  trap 'rm -rf --one-file-system "$work"' EXIT
}

# make_root RELEASE FOLDER: a minimal Debian, which starts no service and resolves names as this
# machine does.
make_root() {
  local base=$work/base-$1 mirror
  if [[ ! -d $base ]]; then
    mirror=$("$checkout/scripts/debian-mirror")
    debootstrap --variant=minbase "$1" "$base" "$mirror" >"$work/debootstrap.log" 2>&1 ||
      fail "debootstrap failed: $(tail -n 5 "$work/debootstrap.log")"
    printf '#!/bin/sh\nexit 101\n' >"$base/usr/sbin/policy-rc.d"
    chmod +x "$base/usr/sbin/policy-rc.d"
    rm -f "$base/etc/resolv.conf" "$base"/var/cache/apt/archives/*.deb
    cp /etc/resolv.conf /etc/hosts "$base/etc"
  fi
  cp -a "$base" "$2"
}

# exec_in_root COMMAND...: replaces the shell by a command of $user in $folder of $root, with only
# $variables. $lent lists this machine's folders that it sees, each as THERE=HERE, and
# $network may name the file of a network namespace to enter.
exec_in_root() {
  # shellcheck disable=SC2016 # for the inner shell
  exec nsenter --net="${network:-/proc/self/ns/net}" unshare --mount bash -ec '
    root=$1 user=$2 folder=$3 count=$4
    shift 4
    for pair in "${@:1:count}"; do mount --mkdir --rbind "${pair#*=}" "$root${pair%%=*}"; done
    shift "$count"
    exec chroot --userspec="$user" "$root" env -i -C "$folder" "$@"' \
    bash "$root" "$user" "$folder" $((3 + ${#lent[@]})) /dev=/dev /proc=/proc /sys=/sys "${lent[@]}" \
    "${variables[@]}" "$@"
}
in_root() { (exec_in_root "$@"); }
lent=()

# A machine that reaches its packages through a cache lends its way there.
lend_way_to_packages() {
  local name
  for name in http_proxy https_proxy no_proxy npm_config_registry; do
    [[ -z ${!name:-} ]] || variables+=("$name=${!name}")
  done
  [[ -f ${NODE_EXTRA_CA_CERTS:-} ]] || return 0
  cp "$NODE_EXTRA_CA_CERTS" "$root/etc/extra-authorities.pem"
  variables+=(NODE_EXTRA_CA_CERTS=/etc/extra-authorities.pem)
}

# start_players SDK GATEWAYS: 32 players keep playing, through the links in that folder.
start_players() {
  : >"$work/players"
  "$checkout/bench/with-node" "$checkout/bench/steady-players.ts" --sdk "$1" --gateways "$2" \
    >"$work/players" &
  players=$!
  await "the players play" are_playing
}

are_playing() {
  ! has_ended "$players" || fail "the players did not start"
  grep -q playing "$work/players"
}

stop_players() {
  kill -TERM "$players" || true
  wait "$players" || fail "the players met errors: $(tail -n 1 "$work/players")"
  say "the players: $(tail -n 1 "$work/players")"
}
