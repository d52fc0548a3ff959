"""Print rows START to STOP of a JSONL file, after a fixed shuffle: FILE START STOP."""

import random
import sys
from pathlib import Path

if __name__ == "__main__":
    rows = Path(sys.argv[1]).read_bytes().splitlines(keepends=True)
    random.Random(0).shuffle(rows)
    sys.stdout.buffer.writelines(rows[int(sys.argv[2]) : int(sys.argv[3])])
