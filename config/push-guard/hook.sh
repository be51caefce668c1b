#!/bin/sh
# Stands in for each of git's hooks while a branch has its generated name, and then runs the user's own hook.
name=${0##*/}
theirs=$(git config --type=path --get-all core.hooksPath | grep -v '/rimz/push-guard/hooks$' | tail -n 1)
hook=${theirs:-$(git rev-parse --git-common-dir)/hooks}/$name

if [ "$name" != pre-push ]; then
  [ -x "$hook" ] || exit 0
  exec "$hook" "$@"
fi

updates=$(cat)
branch=$(git symbolic-ref --quiet HEAD)
if printf '%s\n' "$updates" | grep -v '^(delete) ' | cut -d ' ' -f 3 | grep -qxF -- "$branch"; then
  echo "rimz: ${branch#refs/heads/} is a generated name. Name the work, then push again: git branch -m fix/what-it-does" >&2
  echo "rimz: to push it as it is, use git push --no-verify" >&2
  exit 1
fi
[ -x "$hook" ] || exit 0
{ [ -z "$updates" ] || printf '%s\n' "$updates"; } | "$hook" "$@"
