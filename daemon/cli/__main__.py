from evident.daemon.cli import main

main()
