#!/usr/bin/env bash
# The paper's full recipe for one track, from the official files to a zip. It needs a GPU.
# Usage: baselines/paper_recipe.sh mono|multi [SYSTEM [TRAIN OPTIONS...]]    (default: fusion)
set -euo pipefail
track=$1
system=${2:-fusion}
model=models/A-$track/$system

semeval-mgt download --subtask "A-$track"
dev=$(find -L data -name "subtaskA_dev_${track}lingual.jsonl" | head -n 1)
semeval-mgt train --subtask "A-$track" --system "$system" --dev "$dev" -o "$model" --resume "${@:3}"
predictions=$(semeval-mgt predict --system "$model" --split test)
semeval-mgt score "$predictions"
semeval-mgt submit "$predictions" -o "A-$track-$system.zip"
