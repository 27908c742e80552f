from recov.cli import main

main()
