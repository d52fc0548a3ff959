"""The organisers' format checker, under their flags. Run it with --help."""

from semeval_mgt.cli.organisers import format_checker

if __name__ == "__main__":
    format_checker()
