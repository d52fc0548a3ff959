#!/usr/bin/env bash
# The fine-tuned systems at a budget that two CPU cores can bear: about half an hour.
# Usage: baselines/small_runs.sh DATA PAPER_ENV    (DATA holds task/; runs land in submissions/)
set -euo pipefail
data=$1/task
paper=$2/bin/semeval-mgt
work=models/small
mkdir -p $work

for track in mono multi; do
  python baselines/sample_rows.py "$data/${track}_train.jsonl" 0 2000 >$work/${track}_train-2000.jsonl
  python baselines/sample_rows.py "$data/${track}_train.jsonl" 2000 2300 >$work/${track}_train-held-out.jsonl
done

run() {
  local command=$1 track=$2 system=$3 files=$4
  shift 4
  $command train $work/${track}_train-2000.jsonl --dev $work/${track}_train-held-out.jsonl \
    --subtask A-$track --system $system -o $work/$track/$system --resume --precision bf16 \
    --epochs 2 --max-length 64 --batch-size 16 --learning-rate 2e-5 "$@"
  for file in $files; do
    $command predict "$data/$file.jsonl" --system $work/$track/$system --precision bf16 --force
  done
}

english="mono_dev mono_test"
run semeval-mgt mono baseline "$english"
run semeval-mgt mono finetune "$english" --model xlm-roberta-base
run semeval-mgt mono fusion "$english" --model xlm-roberta-base --lm-max-length 64
run semeval-mgt multi fusion multi_dev --model xlm-roberta-base --lm-max-length 64
# Perplexity cannot reach this system's logits, so lmppl is spared all but a few tokens.
run "$paper" mono paper-fusion "$english" --model xlm-roberta-base --lm-max-length 4

for file in $english; do
  semeval-mgt compare submissions/A-mono/{baseline,finetune,fusion,paper-fusion}/$file \
    --gold "$data/$file.jsonl" --markdown
done
semeval-mgt score submissions/A-multi/fusion/multi_dev
