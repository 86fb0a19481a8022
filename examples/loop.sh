#!/usr/bin/env bash
# From a run's errors to training data, an adapter and a comparison, with a small real model.
# `make loop` runs this. Repeat it to go on after a stop.
set -euo pipefail
out=${1:-runs/loop}
base=hf/HuggingFaceTB/SmolVLM2-256M-Video-Instruct

measure() {
  folkways run norms "$out/test" --model "$1" --out "$out/$2" --max-side 512 \
    --condition image --condition blind --answer-mode likelihood > /dev/null
}
teach() {
  folkways train "$out/training" --model "$base" --max-side 512 --validation 0 \
    --steps 40 --batch-size 4 --learning-rate 0.001 --save-every 10 "$@"
}
quiz() {
  folkways run vqa starter --limit 16 --model "$1" --max-side 512 --out "$out/$2" > /dev/null
}

# Find where the model fails, and draw examples of other norms towards those errors.
folkways build norms starter --limit 20 --out "$out/test"
measure "$base" base
folkways build training starter --size 80 --like-errors-of "$out/base" --exclude "$out/test" \
  --out "$out/training"

# Train on them, and on shuffled labels as a control.
teach --out "$out/adapter"
teach --out "$out/shuffled" --shuffle-labels
measure "hf/$out/adapter" tuned
measure "hf/$out/shuffled" control

# Another task shows what was forgotten.
quiz "$base" base-vqa
quiz "hf/$out/adapter" tuned-vqa
folkways compare "$out/base" "$out/tuned" "$out/control" "$out/base-vqa" "$out/tuned-vqa" \
  --out "$out/learned"
