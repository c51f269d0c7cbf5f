from deepboner.adapters.terminal.cli import main

main()
