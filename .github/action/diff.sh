#!/usr/bin/env bash
# A step of action.yml: puts `rayward diff` in the job summary. Its inputs are split into words, and
# never read as shell code or as patterns.
set -ef

# A comparison that cannot be made fails only a job that relies on it.
give_up() {
  echo "rayward could not say what this pull request does to Ray: $1." >> "$GITHUB_STEP_SUMMARY"
  echo "::warning::rayward diff: $1"
  [ -z "$INPUT_DIFF_FAIL_ON" ] || exit 2
  exit 0
}

# `args` are for `check`. Its settings hold here too, but not its own flags.
# shellcheck disable=SC2206
words=($INPUT_ARGS)
flags=(--allow-empty --format markdown --fail-on "${INPUT_DIFF_FAIL_ON:-refused}")
for ((i = 0; i < ${#words[@]}; i++)); do
  case ${words[i]} in
    --fail-on | --baseline | --format) i=$((i + 1)) ;;
    --fail-on=* | --baseline=* | --format=*) ;;
    --infos | --quiet | -q | --no-baseline) ;;
    --fix | --diff | --unsafe-fixes | --update-baseline | --skip-unrelated | --allow-empty) ;;
    *) flags+=("${words[i]}") ;;
  esac
done
IFS=$'\r\n'
# shellcheck disable=SC2206
paths=($INPUT_PATHS)

# actions/checkout leaves a merge of the pull request into its base, which may be newer than the one
# in the event. A shallow clone hides the parents of a commit, but not its text.
# shellcheck disable=SC2207
parents=($(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p'))
if [ "${parents[1]}" = "$HEAD_SHA" ]; then
  base=${parents[0]}
  git cat-file -e "$base" 2> /dev/null || git fetch --quiet --no-tags --depth=1 origin "$base" ||
    give_up "its base cannot be fetched; set fetch-depth to 2 for actions/checkout"
elif [ "$(git rev-parse HEAD)" = "$BASE_SHA" ]; then
  give_up "the checkout is its base"
else
  base=$(git merge-base "$BASE_SHA" HEAD) ||
    give_up "the checkout lacks its base; set fetch-depth to 0 for actions/checkout"
fi

status=0
rayward diff --base "$base" "${flags[@]}" -- "${paths[@]}" >> "$GITHUB_STEP_SUMMARY" || status=$?
[ "$status" -le 1 ] || give_up "the log of this step says why"
if [ "$status" = 1 ] && [ -n "$INPUT_DIFF_FAIL_ON" ]; then
  echo "::error::The pull request reaches the level of diff-fail-on. The job summary says how."
  exit 1
fi
