"""The organisers' scorer, under their flags. Run it with --help."""

from semeval_mgt.cli.organisers import scorer

if __name__ == "__main__":
    scorer()
