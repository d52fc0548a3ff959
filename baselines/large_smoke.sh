#!/usr/bin/env bash
# The default XLM-RoBERTa-Large recipe for a few steps: it trains, saves, reloads and predicts.
# Usage: baselines/large_smoke.sh DATA    (DATA holds task/)
set -euo pipefail
work=models/large
mkdir -p $work
python baselines/sample_rows.py "$1/task/mono_train.jsonl" 0 18 >$work/train.jsonl
python baselines/sample_rows.py "$1/task/mono_train.jsonl" 18 21 >$work/new.jsonl
semeval-mgt train $work/train.jsonl --subtask A-mono --system fusion --epochs 1 -o $work/fusion --resume
semeval-mgt predict $work/new.jsonl --system $work/fusion --scores - -o $work/predictions.jsonl
