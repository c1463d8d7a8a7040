from driftbandits.cli import main

main()
