from semeval_mgt.cli.main import main

main(prog_name="semeval-mgt")
