"""The organisers' baseline, under their flags. Run it with --help."""

from semeval_mgt.cli.organisers import baseline

if __name__ == "__main__":
    baseline()
