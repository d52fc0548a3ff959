"""Fine-tuned encoders: `finetune`, `fusion`, `baseline` and `paper-fusion`."""
