from simcli.cli import main

main()
