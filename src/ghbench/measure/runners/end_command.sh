# shellcheck shell=sh disable=SC2086
# Runs inside a container. Ends one command with all that it started.
# Arguments: the marker in its environment, the file with its PID, the polite signals.
marker=$1 leader=$(cat "$2" 2>/dev/null) signals=$3

# By marker and by session, since a program that renames itself overwrites its environment.
members() {
  for process in /proc/[0-9]*; do # BusyBox's grep stops at a NUL
    tr '\0' '\n' 2>/dev/null < "$process/environ" | grep -qF "$marker" && echo "${process#/proc/}"
  done
  [ -z "$leader" ] || grep -lsE "\) [^Z] [0-9]+ [0-9]+ $leader " /proc/[0-9]*/stat | cut -d/ -f3
}

for signal in $signals KILL; do
  pids=$(members)
  [ -n "$pids" ] || break
  kill -s "$signal" $pids 2>/dev/null
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    [ -n "$(members)" ] || break
    sleep 0.1
  done
done
